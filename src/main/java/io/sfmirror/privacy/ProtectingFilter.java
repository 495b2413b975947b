package io.sfmirror.privacy;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.RowFilter;
import io.sfmirror.objects.Treatment;
import io.sfmirror.rows.Blocklist;
import io.sfmirror.rows.ErasureEntry;
import io.sfmirror.rows.RowSink;
import io.sfmirror.secret.HashKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Drops the rows that belong to an erasure, and hashes or blanks protected values, before a row is
 * stored anywhere.
 *
 * @param lookups those by which a row can belong to an erased record
 * @param entries for the values that are changed as they arrive
 */
record ProtectingFilter(
    String object, List<Lookup> lookups, List<Protection.Entry> entries, @Nullable HashKey key)
    implements RowFilter {
  static ProtectingFilter of(
      String object,
      @Nullable ObjectDescription describe,
      Collection<Protection.Entry> entries,
      @Nullable HashKey key) {
    List<Lookup> lookups =
        describe == null
            ? List.of()
            : describe.fields().stream()
                .filter(field -> field.type().equals("reference"))
                .map(field -> new Lookup(object, field.name(), field.notes().referenceTo()))
                .filter(lookup -> !lookup.rolesFollowed().isEmpty())
                .toList();
    return new ProtectingFilter(
        object,
        Stream.concat(lookups.stream(), Lookup.toItself(object).stream()).toList(),
        entries.stream().filter(entry -> entry.onArrival() != Treatment.NONE).toList(),
        key);
  }

  @Override
  public Set<ErasureEntry.Role> rolesNeeded() {
    return lookups.stream()
        .flatMap(
            lookup ->
                Stream.concat(lookup.rolesFollowed().stream(), Stream.of(ErasureEntry.Role.KEPT)))
        .collect(toSet());
  }

  @Override
  public RowSink before(List<FieldDescription> fields, Blocklist blocklist, RowSink next) {
    return new Sink(fields, blocklist, next);
  }

  /** An entry, and where its condition's field is in a row. */
  private record Rule(Protection.Entry entry, int conditionAt) {
    /** If the condition's field was not read, the value is protected all the same. */
    boolean appliesTo(@Nullable String[] row) {
      Cells.Condition condition = entry.cells().condition();
      if (condition == null || conditionAt < 0) {
        return true;
      }
      String value = row[conditionAt];
      return value != null && condition.value().matches(value);
    }
  }

  private record ProtectedField(int at, List<Rule> rules) {}

  private final class Sink implements RowSink {
    private final Blocklist blocklist;
    private final RowSink next;
    private final Map<Integer, Lookup> lookupsByPosition = new TreeMap<>();
    private final int isPersonAccountAt;
    private final List<ProtectedField> protectedFields = new ArrayList<>();
    private final UnaryOperator<String> hasher =
        key == null ? UnaryOperator.identity() : key.newHasher();

    Sink(List<FieldDescription> fields, Blocklist blocklist, RowSink next) {
      this.blocklist = blocklist;
      this.next = next;
      List<String> names = fields.stream().map(FieldDescription::name).toList();
      this.isPersonAccountAt = names.indexOf(Origins.IS_PERSON_ACCOUNT);
      lookups.stream()
          .filter(lookup -> blocklist.hasEntries() && names.contains(lookup.field()))
          .forEach(lookup -> lookupsByPosition.put(names.indexOf(lookup.field()), lookup));
      entries.stream()
          .filter(entry -> names.contains(entry.cells().field()))
          // The first that applies decides. A known field's entry comes before a pattern's, as only
          // it has the kind of value.
          .sorted(
              Comparator.comparing(Protection.Entry::onArrival)
                  .reversed()
                  .thenComparing(entry -> !entry.cells().isWholeColumn())
                  .thenComparing(entry -> entry.kind() == ValueKind.TEXT))
          .collect(groupingBy(entry -> names.indexOf(entry.cells().field())))
          .forEach(
              (at, ofField) ->
                  protectedFields.add(
                      new ProtectedField(
                          at,
                          ofField.stream()
                              .map(
                                  entry -> {
                                    Cells.Condition condition = entry.cells().condition();
                                    return new Rule(
                                        entry,
                                        condition == null ? -1 : names.indexOf(condition.field()));
                                  })
                              .toList())));
    }

    @Override
    public void row(@Nullable String[] values) {
      String id = values[0];
      if (id != null && (blocklist.isErased(id) || belongsToErasure(id, values))) {
        blocklist.noteLeftOut(id);
      } else {
        next.row(protectedFields.isEmpty() ? values : protect(values));
      }
    }

    private boolean belongsToErasure(String id, @Nullable String[] values) {
      if (lookupsByPosition.isEmpty()) {
        return false;
      }
      List<Blocklist.LateRow> found = new ArrayList<>();
      boolean isPersonAccount = isPersonAccountAt >= 0 && "true".equals(values[isPersonAccountAt]);
      lookupsByPosition.forEach(
          (at, lookup) ->
              blocklist.entriesOf(values[at]).stream()
                  .filter(
                      parent -> !lookup.isPeer(id, isPersonAccount, blocklist.namedWith(parent)))
                  .filter(
                      parent ->
                          lookup.isContentOfParent()
                              || !blocklist
                                  .entriesOf(id)
                                  .contains(parent.with(object, id, ErasureEntry.Role.KEPT)))
                  .forEach(
                      parent ->
                          lookup
                              .roleOfRow(parent)
                              .ifPresent(
                                  role ->
                                      found.add(
                                          new Blocklist.LateRow(
                                              parent.with(object, id, role),
                                              role == ErasureEntry.Role.TAKEN
                                                  && !lookup.isContentOfParent())))));
      found.forEach(blocklist::noteFound);
      return found.stream().anyMatch(row -> row.entry().isErased());
    }

    /** A copy, as a reader that sent its array again would otherwise have it hashed twice. */
    private @Nullable String[] protect(@Nullable String[] values) {
      @Nullable String[] copy = values.clone();
      for (ProtectedField field : protectedFields) {
        for (Rule rule : field.rules) {
          if (rule.appliesTo(values)) {
            copy[field.at] =
                rule.entry.onArrival() == Treatment.HASH
                    ? HashedText.hash(rule.entry.kind(), values[field.at], hasher)
                    : null;
            break;
          }
        }
      }
      return copy;
    }

    @Override
    public void announced(long rows) {
      next.announced(rows);
    }

    @Override
    public void pageEnd(String cursor) {
      next.pageEnd(cursor);
    }

    @Override
    public void jobAdvanced() {
      next.jobAdvanced();
    }
  }
}
