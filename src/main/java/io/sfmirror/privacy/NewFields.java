package io.sfmirror.privacy;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.LastWrites;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.FieldSelection;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.Treatment;
import io.sfmirror.preflight.OrgContext;
import io.sfmirror.problem.ProblemKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds the fields that no rule covers, and that should not be copied until someone has looked at
 * them.
 */
final class NewFields {
  private final PrivacyConfig rules;
  private final Derivation derivation;
  private final OrgContext context;
  private final Map<String, Optional<FieldWatch>> watches = new HashMap<>();
  private final Map<String, List<Checkpoint>> formerTables = new HashMap<>();
  private final Map<String, ConfiguredObject> configured =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, StoredFields> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** {@code own} is the object that is being decided on, which the config need not select. */
  NewFields(PrivacyConfig rules, Derivation derivation, OrgContext context, ConfiguredObject own) {
    this.rules = rules;
    this.derivation = derivation;
    this.context = context;
    context.configured().forEach(object -> configured.put(object.name(), object));
    configured.put(own.name(), own);
  }

  private StoredFields tableOf(String object) {
    return tables.computeIfAbsent(
        object,
        name ->
            Optional.ofNullable(configured.get(name))
                .map(found -> StoredFields.of(found, context.checkpoints()))
                .orElse(StoredFields.NONE));
  }

  /** Empty before the first sync of the object's table, as all of its fields are new then. */
  Optional<FieldWatch> watchOf(ObjectDescription describe) {
    return watches.computeIfAbsent(
        describe.name(),
        name ->
            Optional.of(tableOf(name))
                .filter(StoredFields::hasSynced)
                .map(
                    stored ->
                        FieldWatch.ofOwnTable(
                            describe,
                            stored.checkpoint(),
                            field -> derivation.hasRule(FieldRef.of(describe, field)))));
  }

  /**
   * Why one of the object's own fields has to wait. {@code wasChosen} says that the config names
   * it.
   */
  Optional<String> holdReason(FieldRef field, List<Derivation.Source> sources, boolean wasChosen) {
    FieldDescription description = requireNonNull(field.description());
    Optional<FieldWatch> watch = watchOf(requireNonNull(field.describe()));
    boolean isNew = watch.map(known -> known.isNewOrChanged(description)).orElse(true);
    return ofField(field, wasChosen)
        .or(
            () ->
                isNew && watch.isPresent() && !wasChosen
                    ? ofFirstSource(sources, this::ofPersonalSource)
                    : Optional.empty())
        .or(() -> watch.isEmpty() && !wasChosen ? onFirstSync(field, sources) : Optional.empty())
        // An old formula comes to read a new field when one that it reads is edited.
        .or(
            () ->
                isNew || description.formula() != null
                    ? ofFirstSource(
                        sources,
                        source ->
                            derivation.isAllowed(source)
                                ? Optional.empty()
                                : ofSource(source, isNew))
                    : Optional.empty());
  }

  /** The reason of the nearest source that has one, with the path to that source. */
  private static Optional<String> ofFirstSource(
      List<Derivation.Source> sources, Function<FieldRef, Optional<String>> reasonOf) {
    for (Derivation.Source source : sources) {
      Optional<String> why = reasonOf.apply(source.field());
      if (why.isPresent()) {
        return Optional.of(source.path() + ", which " + why.get());
      }
    }
    return Optional.empty();
  }

  /**
   * For a new formula. Nothing shows that a field is new or renamed if its object has no table, so
   * it counts if it looks personal, or if a rule has lost its field.
   */
  private Optional<String> ofPersonalSource(FieldRef field) {
    if (!mayBeRenamedUnnoticed(field)) {
      return Optional.empty();
    }
    return PersonalData.mayBePersonal(
            requireNonNull(field.describe()), requireNonNull(field.description()))
        ? Optional.of("looks personal")
        : ofRuleWithoutField(field, any -> true);
  }

  private Optional<String> onFirstSync(FieldRef field, List<Derivation.Source> sources) {
    return ofRenameBeforeFirstSync(field)
        .or(() -> ofFirstSource(sources, this::ofRenameBeforeFirstSync));
  }

  /**
   * A first sync has no earlier fields to compare with. The only sign of a rename is then a rule
   * for a custom field that its object does not have.
   */
  Optional<String> ofRenameBeforeFirstSync(FieldRef field) {
    return mayBeRenamedUnnoticed(field)
        ? ofRuleWithoutField(
            field, rule -> rule.field().isWildcard() || rule.field().toString().contains("__"))
        : Optional.empty();
  }

  /** Whether it is a custom field that no table has stored, and that the config does not exempt. */
  private boolean mayBeRenamedUnnoticed(FieldRef field) {
    ObjectDescription describe = field.describe();
    FieldDescription description = field.description();
    return describe != null
        && description != null
        && !description.isStandard()
        && !derivation.isAllowed(field)
        && !(watchOf(describe).isPresent() && wouldBeRead(field));
  }

  /** Finds one of these rules that names the field's object, and matches none of its fields. */
  private Optional<String> ofRuleWithoutField(FieldRef field, Predicate<FieldRule> which) {
    ObjectDescription describe = requireNonNull(field.describe());
    return rules.rules().stream()
        .filter(which)
        .filter(
            rule ->
                !rule.object().isWildcard()
                    && rule.object().matches(describe.name())
                    && describe.fields().stream().noneMatch(other -> rule.matches(describe, other)))
        .findFirst()
        .map(rule -> "may be what the rule " + rule + " was for");
  }

  /**
   * Why a formula or a history row that shows this field's values has to wait. {@code isNew} says
   * that the formula or the history has stored none of them so far.
   */
  Optional<String> ofSource(FieldRef field, boolean isNew) {
    StoredFields stored = tableOf(field.object());
    Cells cells = Cells.all(field.name());
    if (stored.isAccepted(ProblemKind.NEW_FIELD, cells)) {
      return Optional.empty();
    }
    boolean isStillProtected =
        isNew && stored.inForce(cells) != Treatment.NONE && !derivation.hasRule(field);
    return isStillProtected
        ? Optional.of("stays protected although no rule covers it")
        : field.description() == null ? Optional.empty() : ofField(field, false);
  }

  private Optional<String> ofField(FieldRef field, boolean wasChosen) {
    ObjectDescription describe = requireNonNull(field.describe());
    FieldDescription description = requireNonNull(field.description());
    Optional<String> found =
        watchOf(describe)
            // A table knows only the fields that it stores, so any other would always seem new.
            .map(watch -> ofWatched(watch, field, wasChosen).filter(why -> wouldBeRead(field)))
            .orElseGet(
                () ->
                    ofFormerTables(describe, description)
                        .or(() -> ofRulesWithoutObject(describe, description)));
    return found.or(
        () ->
            Optional.of("is waiting")
                .filter(why -> tableOf(field.object()).isStillWaiting(Cells.all(field.name()))));
  }

  /**
   * Whether the config has its object's table store it. A field by which changes are followed does
   * not count, as it cannot wait.
   */
  boolean wouldBeRead(FieldRef field) {
    ConfiguredObject object = configured.get(field.object());
    ObjectDescription describe = field.describe();
    FieldDescription description = field.description();
    return object != null
        && describe != null
        && description != null
        && new FieldSelection(describe, object.settings(), Protection.NONE).isListed(description)
        && !description.isCompound()
        && !FieldSelection.followsChanges(description)
        && !field.name().equalsIgnoreCase(object.settings().watermarkField())
        && (!description.isBlob() || object.settings().storesBlobs());
  }

  static Optional<String> ofWatched(FieldWatch watch, FieldRef field, boolean wasChosen) {
    FieldDescription description = requireNonNull(field.description());
    boolean looksPersonal =
        !wasChosen
            && watch.isNew(description)
            && PersonalData.mayBePersonal(requireNonNull(field.describe()), description);
    return watch
        .holdReason(description)
        .or(() -> Optional.of("is new and looks personal").filter(why -> looksPersonal));
  }

  /**
   * A custom object that has no table yet may be one that an admin has renamed, and that its rules
   * no longer match.
   */
  private Optional<String> ofRulesWithoutObject(
      ObjectDescription describe, FieldDescription field) {
    return rules.rules().stream()
        .filter(
            rule ->
                describe.name().contains("__")
                    && rule.object().toString().contains("__")
                    && rule.field().matches(field.name())
                    && !isInOrg(rule.object()::matches))
        .findFirst()
        .map(rule -> "may be what the rule " + rule + " was for, whose object is gone");
  }

  /**
   * An object without a table may have had one under another name, which knows what was protected
   * or waiting.
   */
  private Optional<String> ofFormerTables(ObjectDescription describe, FieldDescription field) {
    return formerTables.computeIfAbsent(describe.name(), this::findFormerTables).stream()
        .filter(
            former ->
                StoredFields.treatmentIn(former, field.name()) != Treatment.NONE
                    || FieldWatch.ofOwnTable(describe, former, any -> true).wasGuarded(field))
        .findFirst()
        .map(former -> "may have been protected in an earlier table of " + former.object());
  }

  /** Those of the object itself, and those whose Ids have its key prefix. */
  private List<Checkpoint> findFormerTables(String object) {
    String keyPrefix =
        context.org().stream()
            .filter(summary -> summary.name().equals(object))
            .flatMap(summary -> Stream.ofNullable(summary.keyPrefix()))
            .findFirst()
            .orElse(null);
    return context.checkpoints().includingDropped().values().stream()
        .filter(
            former ->
                !former.tableState().protectedColumns().isEmpty()
                    || !PrivacyState.of(former).watchedFields().isEmpty())
        .filter(
            former -> {
              LastWrites.Write anyRow = former.lastWrites().ofTable();
              if (former.object().equalsIgnoreCase(object)
                  || !former.object().contains("__")
                  || !object.contains("__")) {
                return former.object().equalsIgnoreCase(object);
              }
              return (anyRow == null || keyPrefix == null)
                  ? !isInOrg(former.object()::equalsIgnoreCase)
                  : anyRow.id().startsWith(keyPrefix);
            })
        .toList();
  }

  private boolean isInOrg(Predicate<String> name) {
    return context.org().stream().map(ObjectSummary::name).anyMatch(name);
  }
}
