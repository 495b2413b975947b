package io.sfmirror.privacy;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.Treatment;
import io.sfmirror.privacy.ErasureEntry.Role;
import io.sfmirror.rows.RawRows;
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
    String object,
    List<ErasureLink> lookups,
    List<Protection.Entry> entries,
    @Nullable HashKey key) {
  static ProtectingFilter of(
      String object,
      ObjectDescription describe,
      Collection<Protection.Entry> entries,
      @Nullable HashKey key) {
    List<ErasureLink> lookups =
        describe.fields().stream()
            .filter(field -> field.type().equals("reference"))
            .map(field -> new ErasureLink(object, field.name(), field.notes().referenceTo()))
            .filter(lookup -> !lookup.rolesFollowed().isEmpty())
            .toList();
    return new ProtectingFilter(
        object,
        Stream.concat(lookups.stream(), ErasureLink.toItself(object).stream()).toList(),
        entries.stream().filter(entry -> entry.onArrival() != Treatment.NONE).toList(),
        key);
  }

  /** The kinds of erasure entry that its blocklist needs. */
  Set<Role> rolesNeeded() {
    return lookups.stream()
        .flatMap(lookup -> Stream.concat(lookup.rolesFollowed().stream(), Stream.of(Role.KEPT)))
        .collect(toSet());
  }

  /** Each row has the values of these fields, the Id first. */
  RowSink before(List<FieldDescription> fields, Blocklist blocklist, RowSink next) {
    return new Sink(fields, blocklist, next);
  }

  /** An entry, and where its condition's field is in a row. */
  private record Rule(Protection.Entry entry, int conditionAt) {
    static Rule of(Protection.Entry entry, List<String> fields) {
      Cells.Condition condition = entry.cells().condition();
      return new Rule(entry, condition == null ? -1 : fields.indexOf(condition.field()));
    }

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
    private final Map<Integer, ErasureLink> lookupsByPosition = new TreeMap<>();
    private final int isPersonAccountAt;
    private final List<ProtectedField> protectedFields = new ArrayList<>();
    // The positions of the protected fields, and of those that their rules' conditions read.
    private final int[] columnsOfRules;
    private final int width;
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
              (at, ofField) -> {
                List<Rule> rules = ofField.stream().map(entry -> Rule.of(entry, names)).toList();
                protectedFields.add(new ProtectedField(at, rules));
              });
      this.width = names.size();
      this.columnsOfRules =
          protectedFields.stream()
              .flatMap(
                  field ->
                      Stream.concat(
                          Stream.of(field.at), field.rules.stream().map(Rule::conditionAt)))
              .mapToInt(Integer::intValue)
              .filter(at -> at >= 0)
              .distinct()
              .toArray();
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

    /** Unless there are erasures to look for, only the values that a rule needs are decoded. */
    @Override
    public void rows(RawRows rows) {
      if (!blocklist.isEmpty()) {
        RowSink.super.rows(rows);
        return;
      }
      for (int row = 0; row < rows.size() && !protectedFields.isEmpty(); row++) {
        @Nullable String[] values = new String[width];
        for (int column : columnsOfRules) {
          values[column] = rows.text(row, column);
        }
        @Nullable String[] safe = protect(values);
        for (ProtectedField field : protectedFields) {
          rows.replace(row, field.at, requireNonNullElse(safe[field.at], ""));
        }
      }
      next.rows(rows);
    }

    private boolean belongsToErasure(String id, @Nullable String[] values) {
      if (lookupsByPosition.isEmpty()) {
        return false;
      }
      boolean isErased = false;
      boolean isPersonAccount = isPersonAccountAt >= 0 && "true".equals(values[isPersonAccountAt]);
      for (Map.Entry<Integer, ErasureLink> position : lookupsByPosition.entrySet()) {
        ErasureLink lookup = position.getValue();
        for (ErasureEntry parent : blocklist.entriesOf(values[position.getKey()])) {
          Role role = lookup.roleOfRow(parent).orElse(null);
          boolean onlyPoints = !lookup.isContentOfParent();
          if (role == null
              || lookup.isPeer(id, isPersonAccount, blocklist.namedWith(parent))
              || (onlyPoints
                  && blocklist.entriesOf(id).contains(parent.with(object, id, Role.KEPT)))) {
            continue;
          }
          ErasureEntry entry = parent.with(object, id, role);
          blocklist.noteFound(new Blocklist.LateRow(entry, onlyPoints && role == Role.TAKEN));
          isErased |= entry.isErased();
        }
      }
      return isErased;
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
