package io.sfmirror.formula;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import java.util.List;
import java.util.Set;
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

  /** Gives the describe of a parent, or null if there is none to be had. */
  public interface Describes {
    @Nullable ObjectDescription find(String object);
  }

  /** For the formulas among these fields of the object. */
  public static FormulaInputs of(
      ObjectDescription object, List<FieldDescription> fields, Describes describes) {
    return new FormulaWalk(describes).inputsOf(object, fields);
  }

  /** The names that a formula reads, such as Amount, Account.Owner.Name or $User.Id. */
  public static List<String> pathsIn(String formula) {
    return new FormulaText(formula).paths();
  }

  /** The links at every depth. */
  public List<ParentLink> allLinks() {
    return links.stream().flatMap(ParentLink::withFurther).toList();
  }
}
