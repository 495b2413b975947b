package io.sfmirror.privacy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.FieldRule;
import io.sfmirror.config.PrivacyConfig;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.formula.FormulaInputs;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.Protection.Entry;
import io.sfmirror.objects.Treatment;
import io.sfmirror.privacy.Derivation.Reach;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.sync.DataPolicy.Surroundings;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out one object's {@link Protection}, from the rules, the describes and what its table has
 * stored. It does no I/O.
 */
final class Decision {
  /** In place of a note on a watched field, for history rows whose values are being left out. */
  static final String WAITING = "waiting";

  private final PrivacyConfig rules;
  private final ConfiguredObject object;
  private final @Nullable ObjectDescription describe;
  private final StoredFields stored;
  private final FormulaInputs.Describes describes;
  private final Origins origins;
  private final Derivation derivation;
  private final NewFields newFields;
  private final boolean readsRows;
  private final Set<String> otherObjects = new TreeSet<>();
  private final Map<String, Entry> entries = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, String> watched = new TreeMap<>();

  /**
   * @param describe null if there is none to be had. The checkpoint's fields are then all it knows.
   * @param readsRows false if only the stored values are of interest, so that no new field matters
   */
  Decision(
      PrivacyConfig rules,
      ConfiguredObject object,
      @Nullable ObjectDescription describe,
      Surroundings surroundings,
      boolean readsRows) {
    this.rules = rules;
    this.object = object;
    this.describe = describe;
    this.readsRows = readsRows;
    this.stored = StoredFields.of(object, surroundings.checkpoints());
    this.describes =
        name -> {
          if (name.equalsIgnoreCase(object.name())) {
            return describe;
          }
          otherObjects.add(name);
          return surroundings.describes().find(name);
        };
    this.origins = new Origins(describes);
    this.derivation = new Derivation(rules, origins);
    this.newFields = new NewFields(rules, derivation, surroundings, object);
  }

  Protection make() {
    if (rules.hasRules() || stored.hasProtection()) {
      fields().forEach(this::decide);
      if (describe != null) {
        FieldHistory.of(describe).ifPresent(this::decideHistoryRows);
      }
      // These are rows of a column that no rule reaches any more.
      stored.protectedColumns().stream()
          .filter(key -> !entries.containsKey(key))
          .forEach(key -> add(Cells.parse(key), ValueKind.TEXT, null, null));
      watchOwnFields();
    }
    Map<String, Entry> decided = Collections.unmodifiableMap(entries);
    return new Protection(
        decided,
        ProtectingFilter.of(object.name(), describe, decided.values(), rules.key()),
        otherObjects,
        watched);
  }

  private Stream<FieldRef> fields() {
    Stream<FieldRef> described =
        describe == null
            ? Stream.of()
            : describe.fields().stream()
                .filter(field -> !field.isCompound())
                .map(field -> FieldRef.of(requireNonNull(describe), field));
    Stream<FieldRef> hidden =
        stored.names().stream()
            .filter(name -> describe == null || describe.field(name) == null)
            .map(name -> FieldRef.named(object.name(), describe, name, stored.typeOf(name)));
    return Stream.concat(described, hidden);
  }

  private void decide(FieldRef field) {
    Cells all = Cells.all(field.name());
    List<Derivation.Source> sources = derivation.sourcesOf(field);
    Derivation.Result reach = derivation.reach(field, sources);
    Reach inAllRows = reach.inAllRows();
    Reach inPersonAccounts = reach.inPersonAccounts();
    if (inPersonAccounts != null && !canTellRowsBy(Origins.IS_PERSON_ACCOUNT)) {
      inAllRows = inPersonAccounts;
    } else if (inPersonAccounts != null) {

      add(
          Cells.where(field.name(), Origins.IS_PERSON_ACCOUNT, "true"),
          field.kind(),
          fittedTo(field, inPersonAccounts),
          null);
    }
    if (inAllRows == null
        && readsRows
        && (!stored.hasSynced() || stored.treatmentOf(all) == Treatment.EXCLUDE)) {
      inAllRows = derivation.ofUnseen(sources).orElse(null);
    }
    if (inAllRows != null && field.type().equals(FieldDescription.BLOB_TYPE)) {
      // A file cannot be stored as a hash.
      inAllRows = excluding(inAllRows);
    }
    boolean mayWait =
        inAllRows == null
            && stored.treatmentOf(all) == Treatment.NONE
            && wouldBeRead(field)
            && !derivation.isAllowed(field);
    boolean wasChosen =
        object.settings().fields().stream().anyMatch(field.name()::equalsIgnoreCase);
    add(
        all,
        field.kind(),
        inAllRows,
        mayWait ? newFields.suspicion(field, sources, wasChosen).orElse(null) : null);
  }

  /** For some rows of a column. A column of dates cannot hold the hashes of some of them. */
  private static Reach fittedTo(FieldRef field, Reach reach) {
    return field.kind() == ValueKind.TEXT ? reach : excluding(reach);
  }

  private static Reach excluding(Reach reach) {
    return new Reach(Treatment.EXCLUDE, reach.rule(), reach.isDerived(), reach.reason());
  }

  private boolean wouldBeRead(FieldRef field) {
    return readsRows && newFields.wouldBeRead(field);
  }

  /**
   * Whether this field arrives in the clear, so that a column can be protected in some rows only.
   */
  private boolean canTellRowsBy(String name) {
    FieldRef field = FieldRef.named(object.name(), describe, name, "");
    return (field.description() != null || (describe == null && stored.names().contains(name)))
        && derivation.ownRule(field).isEmpty()
        && stored.inForce(Cells.all(name)) == Treatment.NONE;
  }

  /** The rows about a protected field lose its values. The other rows keep theirs. */
  private void decideHistoryRows(FieldHistory history) {
    String parent = history.parent();
    List<FieldRef> values =
        history.valueFields().stream()
            .map(field -> FieldRef.of(history.describe(), field))
            .filter(field -> !derivation.isAllowed(field))
            .toList();
    String nameField = history.nameField().name();
    if (parent == null || !canTellRowsBy(nameField)) {
      excludeInAllRows(values, parent);
      return;
    }
    FieldDescription dataType = history.describe().field(FieldHistory.DATA_TYPE);
    boolean hasDataType =
        dataType != null
            && newFields.wouldBeRead(FieldRef.of(history.describe(), dataType))
            && canTellRowsBy(dataType.name());
    TrackedFields tracked =
        new TrackedFields(history, parent, describes.find(parent), derivation, origins);
    Optional<FieldWatch> watch =
        Optional.ofNullable(tracked.describe()).filter(any -> readsRows).map(this::watchOfTracked);
    Set<String> protectedFields = new HashSet<>();
    for (FieldRef field : tracked.all()) {
      Reach reach = tracked.reachOf(field);
      for (String name : FieldHistory.namesOf(field)) {
        for (FieldRef value : values) {
          Cells cells = Cells.where(value.name(), nameField, name);
          if (reach != null || stored.treatmentOf(cells) != Treatment.NONE) {
            protectedFields.add(field.name());
            add(cells, field.kind(), reach == null ? null : fittedTo(value, reach), null);
          } else if (watch.isPresent() && wouldBeRead(value)) {
            add(cells, field.kind(), null, suspicion(field, cells, watch.get()).orElse(null));
          }
        }
      }
    }
    values.forEach(
        value ->
            tracked
                .ofHiddenFields(rules, value, hasDataType)
                .forEach(
                    (cells, reach) -> {
                      if (!entries.containsKey(cells.toString())) {
                        add(cells, ValueKind.TEXT, reach, null);
                      }
                    }));
    watch.ifPresent(
        known ->
            watched.putAll(
                known.nextNotes(
                    field -> protectedFields.contains(field.name()),
                    stored.hasAcceptedNewFields())));
  }

  /** For a history whose rows do not say which object and field they are about. */
  private void excludeInAllRows(List<FieldRef> values, @Nullable String parent) {
    FieldRule rule =
        rules.rules().stream()
            .filter(any -> parent == null || any.object().matches(parent))
            .findFirst()
            .orElse(null);
    for (FieldRef value : values) {
      if (rule != null && derivation.ownRule(value).isEmpty()) {
        add(
            Cells.all(value.name()),
            value.kind(),
            new Reach(Treatment.EXCLUDE, rule, true, "may have the former values of any field"),
            null);
      }
    }
  }

  private FieldWatch watchOfTracked(ObjectDescription parent) {
    return FieldWatch.ofTrackedObject(
        parent, checkpoint(), field -> newFields.hasRule(FieldRef.of(parent, field)));
  }

  private Checkpoint checkpoint() {
    return requireNonNullElse(stored.checkpoint(), Checkpoint.fresh(object.name(), Map.of()));
  }

  private Optional<String> suspicion(FieldRef tracked, Cells cells, FieldWatch watch) {
    if (tracked.description() == null || derivation.isAllowed(tracked)) {
      return Optional.empty();
    }
    return NewFields.ofWatched(watch, tracked, false)
        .or(
            () ->
                newFields.ofSource(
                    tracked,
                    !stored.hasSynced() || watch.isNew(requireNonNull(tracked.description()))))
        .or(() -> Optional.of("is waiting").filter(why -> stored.isStillWaiting(cells)))
        .map(why -> "has the values of " + tracked + ", which " + why);
  }

  private void watchOwnFields() {
    if (describe != null && readsRows) {
      FieldWatch watch = FieldWatch.ofOwnTable(describe, checkpoint(), any -> true);
      watched.putAll(
          watch.nextNotes(
              field -> whenStored(field.name()) != Treatment.NONE, stored.hasAcceptedNewFields()));
    }
  }

  private Treatment whenStored(String key) {
    Entry entry = entries.get(key);
    return entry == null ? Treatment.NONE : entry.whenStored();
  }

  /** {@code suspicion} says why the cells should wait as a new field. */
  private void add(Cells cells, ValueKind kind, @Nullable Reach reach, @Nullable String suspicion) {
    if (suspicion != null) {
      boolean waits = !stored.isAccepted(ProblemKind.NEW_FIELD, cells);
      if (waits && !cells.isWholeColumn()) {
        watched.put(cells.toString(), WAITING);
      }
      entries.put(
          cells.toString(),
          new Entry(
              cells,
              kind,
              Treatment.NONE,
              Treatment.NONE,
              waits ? Treatment.EXCLUDE : Treatment.NONE,
              ProblemKind.NEW_FIELD,
              null,
              suspicion));
      return;
    }
    Treatment byRules = reach == null ? Treatment.NONE : reach.treatment();
    Treatment whenStored = byRules.orStronger(stored.inForce(cells));
    if (whenStored == Treatment.NONE) {
      return;
    }
    boolean isHeld = reach != null && holdsClearing(cells, reach);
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
            reach == null || reach.rule() == null ? null : reach.rule().text(),
            reach == null
                ? "was protected before, and the lifting of that is held"
                : reach.reason()));
  }

  /**
   * Nobody has asked for these values to go if an earlier release stored them, or if only a lost
   * permission casts doubt on them.
   */
  private boolean holdsClearing(Cells cells, Reach reach) {
    boolean isUnasked =
        reach.rule() == null
            || (stored.predatesDerivedFields()
                && stored.hasSynced()
                && stored.names().contains(cells.field()));
    return reach.isDerived()
        && isUnasked
        && reach.treatment().isStrongerThan(stored.treatmentOf(cells))
        && !stored.isAccepted(ProblemKind.DERIVED_VALUES, cells);
  }
}
