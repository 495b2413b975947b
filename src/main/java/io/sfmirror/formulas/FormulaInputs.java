package io.sfmirror.formulas;

import io.sfmirror.describe.Describes;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.objects.ReplicatedObject;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the formulas of one object read besides the stored fields of their own row, as far as
 * changes to it can be noticed. Anything else, such as a custom setting, is left to the periodic
 * refresh.
 *
 * @param readsToday whether a value can change at midnight
 * @param hash of the formulas' texts, and those of the formulas that they use; null without any
 * @param undescribedParents those that formulas read, and that have no link for lack of a describe
 */
public record FormulaInputs(
    List<ParentLink> links,
    boolean readsToday,
    @Nullable String hash,
    Set<String> undescribedParents) {
  public static final FormulaInputs NONE = new FormulaInputs(List.of(), false, null, Set.of());

  /**
   * A lookup that formulas read through. For Account.Owner.Name, a link leads by AccountId to
   * Account, and a further one from there by OwnerId to User.
   */
  public record ParentLink(
      FieldDescription lookup, ObjectDescription parent, List<ParentLink> further) {
    /** This link, and all that follow from it. */
    Stream<ParentLink> withFurther() {
      return Stream.concat(Stream.of(this), further.stream().flatMap(ParentLink::withFurther));
    }
  }

  /** None for an object that is read by its parents, or whose parents have not been looked at. */
  static FormulaInputs of(ReplicatedObject object) {
    return object.parentFilter() != null
        ? NONE
        : object.table().details(FormulaInputs.class).stream().findFirst().orElse(NONE);
  }

  /** For the formulas among these fields of the object. */
  public static FormulaInputs of(
      ObjectDescription object, List<FieldDescription> fields, Describes describes) {
    return new FormulaWalk(describes).inputsOf(object, fields);
  }

  /** The links at every depth. */
  List<ParentLink> allLinks() {
    return links.stream().flatMap(ParentLink::withFurther).toList();
  }
}
