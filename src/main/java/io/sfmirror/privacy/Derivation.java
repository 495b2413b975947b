package io.sfmirror.privacy;

import static java.util.Objects.requireNonNull;

import io.sfmirror.describe.ValueKind;
import io.sfmirror.objects.Treatment;
import io.sfmirror.privacy.Origin.Link;
import io.sfmirror.privacy.Origin.Rows;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows a field's value back through its {@link Origins}, at any depth, and works out which rule
 * reaches it.
 */
final class Derivation {
  /**
   * A rule, and how it gets to a field.
   *
   * @param rule null if the field reads what the user cannot see, so that any rule may reach it
   * @param reason completes "it ...", about the field
   */
  record RuleMatch(Treatment treatment, @Nullable FieldRule rule, Basis basis, String reason) {
    RuleMatch excluding() {
      return new RuleMatch(Treatment.EXCLUDE, rule, basis, reason);
    }

    /** For some rows of a column, which can take hashes only if it is text. */
    RuleMatch excludingUnlessText(FieldRef column) {
      return column.kind() == ValueKind.TEXT ? this : excluding();
    }

    RuleMatch asPrecaution(String why) {
      return new RuleMatch(treatment, rule, Basis.PRECAUTION, reason + why);
    }
  }

  /** How sure it is that the user wants the values protected. */
  enum Basis {
    /** The rule matches the field itself. */
    OWN_RULE,
    DERIVED,
    /** Only some of the values may be protected ones, and they cannot be told from the rest. */
    PRECAUTION
  }

  /**
   * What reaches a field in all rows, and anything stronger that reaches it in those of person
   * accounts.
   */
  record Result(@Nullable RuleMatch inAllRows, @Nullable RuleMatch inPersonAccounts) {}

  /**
   * A field from which a value gets into the one that the search began with.
   *
   * @param isCopy whether it gets there unchanged
   * @param rows where that happens
   * @param hasGoneToWhole whether the path has led from a part to its whole. FirstName is a part of
   *     Name, and Name is made from LastName, yet FirstName shows nothing of LastName.
   */
  record Source(
      FieldRef field,
      boolean isCopy,
      Rows rows,
      boolean hasGoneToWhole,
      boolean isUnseen,
      String path) {
    private Source next(Origin origin) {
      // An Id that a formula shows has 15 characters, and so another hash.
      boolean isSameText =
          origin.field().type().isEmpty()
              || origin.field().kind() == field.kind()
              || (origin.field().kind().isNumber() && field.kind().isNumber());
      return new Source(
          origin.field(),
          isCopy && origin.link() == Link.COPY && isSameText,
          rows == Rows.SAME ? origin.rows() : rows,
          hasGoneToWhole || origin.link() == Link.FROM_WHOLE,
          origin.link() == Link.UNSEEN,
          (path.isEmpty() ? "" : path + ", which ") + origin.how() + " " + origin.field());
    }
  }

  private final PrivacyConfig rules;
  private final Origins origins;

  Derivation(PrivacyConfig rules, Origins origins) {
    this.rules = rules;
    this.origins = origins;
  }

  Origins origins() {
    return origins;
  }

  /** The rule that matches the field itself. Where both lists match, it is excluded. */
  Optional<RuleMatch> ownRule(FieldRef field) {
    return Stream.of(
            rules.exclude().stream()
                .filter(field::matches)
                .map(rule -> own(Treatment.EXCLUDE, rule)),
            rules.hash().stream()
                .filter(field::matches)
                .sorted(Comparator.comparing(FieldRule::isForType))
                .map(rule -> own(Treatment.HASH, rule)))
        .flatMap(matching -> matching)
        .findFirst();
  }

  private static RuleMatch own(Treatment treatment, FieldRule rule) {
    return new RuleMatch(treatment, rule, Basis.OWN_RULE, "matches directly");
  }

  boolean isAllowed(FieldRef field) {
    return rules.allow().stream().anyMatch(field::matches);
  }

  /**
   * Whether the config has settled the field's treatment, whatever it derives from. A hash rule for
   * a type has not: it would otherwise bring back a copy of an excluded field.
   */
  private boolean isSettled(FieldRef field) {
    return isAllowed(field)
        || ownRule(field)
            .filter(
                own -> own.treatment == Treatment.EXCLUDE || !requireNonNull(own.rule).isForType())
            .isPresent();
  }

  /** The nearest first. The search ends at a field that is settled. */
  List<Source> sourcesOf(FieldRef field) {
    List<Source> found =
        new ArrayList<>(List.of(new Source(field, true, Rows.SAME, false, false, "")));
    Set<List<Object>> seen = new HashSet<>();
    for (int i = 0; i < found.size(); i++) {
      Source from = found.get(i);
      for (Origin origin : isSettled(from.field) ? List.<Origin>of() : origins.of(from.field)) {
        Source source = from.next(origin);
        boolean leadsNowhere =
            (from.hasGoneToWhole && origin.link() == Link.FROM_PART)
                || source.field.toString().equalsIgnoreCase(field.toString());
        if (!leadsNowhere
            && seen.add(
                List.of(
                    source.field.toString(), source.isCopy, source.rows, source.hasGoneToWhole))) {
          found.add(source);
        }
      }
    }
    return found.subList(1, found.size());
  }

  Result match(FieldRef field, List<Source> sources) {
    RuleMatch own = ownRule(field).orElse(null);
    RuleMatch inAllRows =
        stronger(
            own,
            derived(
                own,
                sources.stream()
                    .filter(source -> source.rows != Rows.OF_PERSON_ACCOUNTS)
                    .toList()));
    RuleMatch inPersonAccounts = derived(own, sources);
    return new Result(
        inAllRows,
        Objects.equals(stronger(inAllRows, inPersonAccounts), inAllRows) ? null : inPersonAccounts);
  }

  /** What reaches it in any rows. Null if nothing does. */
  @Nullable RuleMatch strongest(FieldRef field) {
    Result match = match(field, sourcesOf(field));
    return match.inPersonAccounts() != null ? match.inPersonAccounts() : match.inAllRows();
  }

  boolean hasRule(FieldRef field) {
    return strongest(field) != null;
  }

  private static @Nullable RuleMatch stronger(@Nullable RuleMatch one, @Nullable RuleMatch other) {
    return one == null || (other != null && other.treatment.isStrongerThan(one.treatment))
        ? other
        : one;
  }

  /**
   * A plain copy is treated like its original, and anything else is excluded. A field that is
   * hashed for its type stays so, unless it derives from an excluded one.
   */
  private @Nullable RuleMatch derived(@Nullable RuleMatch own, List<Source> sources) {
    RuleMatch ofCopy = null;
    RuleMatch ofOther = null;
    for (Source source : sources) {
      RuleMatch rule =
          ownRule(source.field)
              .filter(found -> own == null || found.treatment == Treatment.EXCLUDE)
              .orElse(null);
      if (rule != null && source.isCopy) {
        ofCopy =
            stronger(ofCopy, new RuleMatch(rule.treatment, rule.rule, Basis.DERIVED, source.path));
      } else if (rule != null && ofOther == null) {
        ofOther = new RuleMatch(Treatment.EXCLUDE, rule.rule, Basis.DERIVED, source.path);
      }
    }
    return ofCopy != null ? ofCopy : ofOther;
  }

  /**
   * For a formula that reads a custom field which the user cannot see. That may be a formula too,
   * and read anything.
   */
  Optional<RuleMatch> ofUnseen(List<Source> sources) {
    return sources.stream()
        .filter(source -> rules.hasRules() && source.isUnseen && !isAllowed(source.field))
        .findFirst()
        .map(
            source ->
                new RuleMatch(
                    Treatment.EXCLUDE,
                    null,
                    Basis.PRECAUTION,
                    source.path + ", which the user cannot see"));
  }
}
