package io.sfmirror.objects;

import static java.util.Objects.requireNonNull;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.rows.RowSink;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Stands between Salesforce and everything that stores a row. It drops erased records, and hashes
 * the values of hashed fields.
 */
public final class ProtectingSink implements RowSink {
  private final RowSink sink;
  private final Predicate<String> isErased;
  private final int[] hashedPositions;
  private final List<ValueKind> kinds;
  private final UnaryOperator<String> hasher;

  public ProtectingSink(
      TableSpec table, List<FieldDescription> fields, Predicate<String> isErased, RowSink sink) {
    this.sink = sink;
    this.isErased = isErased;
    this.hashedPositions =
        IntStream.range(0, fields.size()).filter(i -> fields.get(i).hashed()).toArray();
    // Those of the plain values. A hashed field's own kind() is text.
    this.kinds =
        fields.stream()
            .map(field -> FieldDescription.kindOf(field.type(), field.length()))
            .toList();
    this.hasher =
        hashedPositions.length == 0
            ? UnaryOperator.identity()
            : requireNonNull(table.hashKey()).newHasher();
  }

  @Override
  public void row(@Nullable String[] values) {
    String id = values[0];
    if (id == null || !isErased.test(id)) {
      sink.row(hashedPositions.length == 0 ? values : hashed(values));
    }
  }

  /** A copy, as a reader that sent its array again would otherwise have it hashed twice. */
  private @Nullable String[] hashed(@Nullable String[] values) {
    @Nullable String[] copy = values.clone();
    for (int i : hashedPositions) {
      copy[i] = HashedText.hash(kinds.get(i), values[i], hasher);
    }
    return copy;
  }

  @Override
  public void announced(long rows) {
    sink.announced(rows);
  }

  @Override
  public void pageEnd(String cursor) {
    sink.pageEnd(cursor);
  }

  @Override
  public void jobAdvanced() {
    sink.jobAdvanced();
  }
}
