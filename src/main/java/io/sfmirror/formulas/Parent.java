package io.sfmirror.formulas;

import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.formulas.FormulaInputs.ParentLink;
import io.sfmirror.objects.ChangeFields;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.soql.Query;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** An object whose changes are watched because formulas read it. It need not be replicated. */
public record Parent(ObjectDescription describe, FieldDescription stamp) {
  /** Empty if no stamp tells of its edits. */
  public static Optional<Parent> of(ParentLink link) {
    return Optional.ofNullable(ChangeFields.editStampOf(link.parent()))
        .filter(FieldDescription::filterable)
        .filter(stamp -> link.parent().field("Id") != null)
        .map(stamp -> new Parent(link.parent(), stamp));
  }

  /** Each once, at whatever depth the object's formulas read them. */
  public static List<Parent> allOf(ReplicatedObject child) {
    return FormulaInputs.of(child).allLinks().stream()
        .flatMap(link -> of(link).stream())
        .distinct()
        .toList();
  }

  public String name() {
    return describe.name();
  }

  /**
   * The Id, the stamp and any IsDeleted of the rows that have changed, the recycle bin's included.
   */
  Query changedSince(Instant since) {
    List<FieldDescription> fields =
        Stream.of(describe.field("Id"), stamp, describe.field(TableSpec.IS_DELETED))
            .flatMap(Stream::ofNullable)
            .toList();
    return Query.of(describe, fields).since(stamp, Watermark.of(since));
  }
}
