package io.sfmirror.formulas;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import java.util.List;
import java.util.stream.Stream;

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
