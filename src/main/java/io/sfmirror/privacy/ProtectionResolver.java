package io.sfmirror.privacy;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.describe.Describes;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.Protection.Entry;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.objects.Treatment;
import io.sfmirror.plan.Backfills;
import io.sfmirror.preflight.OrgContext;
import io.sfmirror.privacy.Derivation.Basis;
import io.sfmirror.privacy.Derivation.RuleMatch;
import io.sfmirror.problem.ProblemKind;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out one object's {@link Protection}, from the rules, the describes and what its table has
 * stored. It does no I/O.
 */
final class ProtectionResolver {
  private final PrivacyConfig rules;
  private final ConfiguredObject object;
  private final @Nullable ObjectDescription describe;
  private final StoredFields stored;
  private final Describes describes;
  private final Derivation derivation;
  private final NewFields newFields;
  private final boolean readsRows;
  private final Set<String> otherObjects = new TreeSet<>();
  private final Map<String, Entry> entries = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, String> watched = new TreeMap<>();

  /**
   * @param describe null if there is none to be had. The checkpoint's fields are then all it knows.
   * @param readsRows false if only the stored values are of interest. No field is held as new then,
   *     and a formula is not excluded for reading an object that has no describe.
   */
  ProtectionResolver(
      PrivacyConfig rules,
      ConfiguredObject object,
      @Nullable ObjectDescription describe,
      OrgContext context,
      boolean readsRows) {
    this.rules = rules;
    this.object = object;
    this.describe = describe;
    this.readsRows = readsRows;
    this.stored = StoredFields.of(object, context.checkpoints());
    this.describes =
        name -> {
          if (name.equalsIgnoreCase(object.name())) {
            return describe;
          }
          otherObjects.add(name);
          return context.describes().find(name);
        };
    this.derivation = new Derivation(rules, new Origins(describes));
    this.newFields = new NewFields(rules, derivation, context, object);
  }

  Protection resolve() {
    if (rules.hasRules() || stored.hasProtection()) {
      fields().forEach(this::decide);
      if (describe != null) {
        FieldHistory.of(describe).ifPresent(this::decideFieldHistory);
      }
      // These are rows of a column that no rule reaches any more.
      stored.protectedColumns().stream()
          .filter(key -> !entries.containsKey(key))
          .forEach(key -> protect(Cells.parse(key), ValueKind.TEXT, null));
      if (describe != null) {
        watched.putAll(
            FieldWatch.ofOwnTable(describe, stored.checkpoint(), any -> true)
                .nextNotes(
                    field -> isProtected(Cells.all(field.name())), stored.hasAcceptedNewFields()));
      }
    }
    return new Protection(Collections.unmodifiableMap(entries), otherObjects, watched);
  }

  /** Those of the describe, and those that only the table still has. */
  private Stream<FieldRef> fields() {
    Stream<FieldRef> described =
        Stream.ofNullable(describe)
            .flatMap(
                known ->
                    known.fields().stream()
                        .filter(field -> !field.isCompound())
                        .map(field -> FieldRef.of(known, field)));
    Stream<FieldRef> hidden =
        stored.names().stream()
            .filter(name -> describe == null || describe.field(name) == null)
            .map(name -> FieldRef.named(object.name(), describe, name, stored.typeOf(name)));
    return Stream.concat(described, hidden);
  }

  private void decide(FieldRef field) {
    Cells all = Cells.all(field.name());
    List<Derivation.Source> sources = derivation.sourcesOf(field);
    Derivation.Result match = derivation.match(field, sources);
    RuleMatch inAllRows = match.inAllRows();
    RuleMatch inPersonAccounts = match.inPersonAccounts();
    if (inPersonAccounts != null && isUsableAsCondition(Origins.IS_PERSON_ACCOUNT)) {
      protect(
          Cells.where(field.name(), Origins.IS_PERSON_ACCOUNT, "true"),
          field.kind(),
          inPersonAccounts.excludingUnlessText(field));
    } else if (inPersonAccounts != null) {
      inAllRows = inPersonAccounts.asPrecaution(", in all rows as IsPersonAccount cannot be read");
    }
    if (inAllRows == null && readsRows) {
      inAllRows = derivation.ofUnseen(sources).orElse(null);
    }
    if (inAllRows != null && field.type().equals(FieldDescription.BLOB_TYPE)) {
      // A file cannot be stored as a hash. And a note's content is only a few of the files of
      // ContentVersion.
      inAllRows =
          (inAllRows.basis() == Basis.OWN_RULE ? inAllRows : inAllRows.asPrecaution(""))
              .excluding();
    }
    if (inAllRows != null && inAllRows.basis() == Basis.DERIVED && hasEarlierValues(field)) {
      inAllRows = inAllRows.asPrecaution("");
    }
    protect(all, field.kind(), inAllRows);

    if (inAllRows == null
        && stored.treatmentOf(all) == Treatment.NONE
        && readsRows
        && newFields.wouldBeRead(field)
        && !derivation.isAllowed(field)) {
      boolean wasChosen =
          object.settings().fields().stream().anyMatch(field.name()::equalsIgnoreCase);
      newFields
          .holdReason(field, sources, wasChosen)
          .ifPresent(reason -> holdAsNew(all, field.kind(), reason));
    }
  }

  /**
   * Whether its definition has changed, and versions or deleted rows have what it showed before.
   */
  private boolean hasEarlierValues(FieldRef field) {
    Checkpoint checkpoint = stored.checkpoint();
    FieldDescription description = field.description();
    boolean isRedefined =
        description != null
            && Backfills.signatureIn(
                    checkpoint
                        .filledFields()
                        .getOrDefault(field.name(), ReplicatedObject.signature(description)))
                .filter(signature -> !signature.equals(ReplicatedObject.signature(description)))
                .isPresent();
    // A stored field that is no file is in the versions.
    boolean keepsPast =
        checkpoint.tableState().storedFields().size() > checkpoint.tableState().storedBlobs().size()
            || checkpoint.tableState().mayHaveFlaggedRows();
    // A held column is no longer among the filled ones, so from then on only its hold tells.
    return (isRedefined && keepsPast)
        || stored.isListedIn(ProblemKind.DERIVED_VALUES, Cells.all(field.name()));
  }

  /**
   * Whether this field arrives in the clear, so that another can be protected in some rows only.
   */
  private boolean isUsableAsCondition(String name) {
    FieldRef field = FieldRef.named(object.name(), describe, name, "");
    return (field.description() != null || (describe == null && stored.names().contains(name)))
        && derivation.ownRule(field).isEmpty()
        && stored.inForce(Cells.all(name)) == Treatment.NONE;
  }

  private void decideFieldHistory(FieldHistory history) {
    String tracked = history.parent();
    List<FieldRef> values =
        history.valueFields().stream()
            .map(field -> FieldRef.of(history.describe(), field))
            .filter(field -> !derivation.isAllowed(field))
            .toList();
    if (tracked == null || !isUsableAsCondition(history.nameField().name())) {
      excludeInAllRows(values, tracked);
      return;
    }
    FieldHistoryRules rows =
        new FieldHistoryRules(
            history, tracked, describes.find(tracked), derivation, newFields, stored);
    for (FieldHistoryRules.Rows some : rows.byField(values)) {
      protect(some.cells(), some.kind(), some.match());
      if (some.holdReason() != null && readsRows) {
        holdAsNew(some.cells(), some.kind(), some.holdReason());
      }
    }
    boolean hasDataType =
        isUsableAsCondition(FieldHistory.DATA_TYPE)
            && newFields.wouldBeRead(
                FieldRef.named(object.name(), describe, FieldHistory.DATA_TYPE, ""));
    for (FieldRef value : values) {
      for (FieldHistoryRules.Rows some : rows.byPattern(rules, value, hasDataType)) {
        Entry known = entries.get(some.cells().toString());
        if (known == null || known.byRules() == Treatment.NONE) {
          protect(some.cells(), some.kind(), some.match());
        }
      }
    }
    rows.ofVanishedFields().stream()
        .filter(some -> !entries.containsKey(some.cells().toString()))
        .forEach(some -> protect(some.cells(), some.kind(), some.match()));
    watched.putAll(rows.nextNotes(this::isProtected));
  }

  /** For a history whose rows do not say which object and field they are about. */
  private void excludeInAllRows(List<FieldRef> values, @Nullable String tracked) {
    FieldRule rule =
        rules.rules().stream()
            .filter(any -> tracked == null || any.object().matches(tracked))
            .findFirst()
            .orElse(null);
    for (FieldRef value : values) {
      if (rule != null && derivation.ownRule(value).isEmpty()) {
        protect(
            Cells.all(value.name()),
            value.kind(),
            new RuleMatch(
                Treatment.EXCLUDE,
                rule,
                Basis.PRECAUTION,
                "may have the former values of any field"));
      }
    }
  }

  /** A waiting field counts, so that renaming it once more does not end its wait. */
  private boolean isProtected(Cells cells) {
    Entry entry = entries.get(cells.toString());
    return entry != null && entry.onArrival() != Treatment.NONE;
  }

  /**
   * The entry stays once the hold is accepted, so that the acceptance lasts for as long as its
   * cause.
   */
  private void holdAsNew(Cells cells, ValueKind kind, String reason) {
    Treatment onArrival =
        stored.isAccepted(ProblemKind.NEW_FIELD, cells) ? Treatment.NONE : Treatment.EXCLUDE;
    entries.put(
        cells.toString(),
        new Entry(
            cells,
            kind,
            Treatment.NONE,
            Treatment.NONE,
            onArrival,
            ProblemKind.NEW_FIELD,
            null,
            reason));
  }

  /** Without a rule, the cells keep any protection that they have. */
  private void protect(Cells cells, ValueKind kind, @Nullable RuleMatch match) {
    Treatment byRules = match == null ? Treatment.NONE : match.treatment();
    Treatment whenStored = byRules.orStronger(stored.inForce(cells));
    if (whenStored == Treatment.NONE) {
      return;
    }
    boolean isHeld = match != null && needsAccepting(cells, match);
    // A column takes no hashes while it keeps plain values, or while the config has no key.
    boolean cannotBeHashed = rules.key() == null || (isHeld && cells.isWholeColumn());
    entries.put(
        cells.toString(),
        new Entry(
            cells,
            kind,
            byRules,
            whenStored,
            cannotBeHashed ? Treatment.EXCLUDE : whenStored,
            isHeld ? ProblemKind.DERIVED_VALUES : null,
            match == null || match.rule() == null ? null : match.rule().text(),
            match == null
                ? "was protected before, and the lifting of that is held"
                : match.reason()));
  }

  /**
   * Whether the stored values are cleared or hashed only after {@code accept}. That is so if an
   * earlier release stored them under the same rules, or if unprotected values could go with them.
   */
  private boolean needsAccepting(Cells cells, RuleMatch match) {
    boolean wasStored = stored.hasSynced() && stored.names().contains(cells.field());
    boolean isInDoubt =
        switch (match.basis()) {
          case OWN_RULE -> false;
          case DERIVED ->
              wasStored && (stored.predatesDerivedFields() || stored.lacksConditionOf(cells));
          // Without a checkpoint, it is not known what the table has.
          case PRECAUTION -> wasStored || !stored.hasSynced();
        };
    return isInDoubt
        && match.treatment().isStrongerThan(stored.treatmentOf(cells))
        && !stored.isAccepted(ProblemKind.DERIVED_VALUES, cells);
  }
}
