package io.sfmirror.database.schema;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.DialectProperties;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.ValueKind;
import java.lang.annotation.Annotation;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Declares one of the tables in which sfmirror keeps its own state. A record gives its columns:
 * each component's name in snake case, and a type that follows from the component's. Those names
 * are stored data, so a component cannot be renamed. A last column, {@code format_version}, says in
 * which format a row was written.
 */
public final class StateTable<R extends java.lang.Record> {
  public static final int FORMAT = 1;
  public static final Field<String> TABLE_NAME = Sql.textColumn("table_name");
  public static final Field<Integer> FORMAT_VERSION =
      DSL.field(DSL.quotedName("format_version"), Integer.class);

  /**
   * Part of the primary key. These components come first, and text among them is a {@link Name}.
   */
  @Retention(RetentionPolicy.RUNTIME)
  public @interface PrimaryKey {}

  /** Short text that compares exactly. */
  @Retention(RetentionPolicy.RUNTIME)
  public @interface Name {}

  /** The Id of a record in Salesforce. */
  @Retention(RetentionPolicy.RUNTIME)
  public @interface SalesforceId {}

  private final String name;
  private final Constructor<R> constructor;
  private final Map<Field<?>, RecordComponent> components = new LinkedHashMap<>();

  public StateTable(String name, Class<R> row) {
    this.name = name;
    for (RecordComponent component : row.getRecordComponents()) {
      String column = component.getName().replaceAll("(?=[A-Z])", "_").toLowerCase(Locale.ROOT);
      components.put(DSL.field(DSL.quotedName(column), sqlTypeOf(component.getType())), component);
    }
    try {
      constructor =
          row.getDeclaredConstructor(
              Stream.of(row.getRecordComponents())
                  .map(RecordComponent::getType)
                  .toArray(Class<?>[]::new));
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
    constructor.setAccessible(true);
    components.values().forEach(component -> component.getAccessor().setAccessible(true));
  }

  /** A time is no type of jOOQ's, which would bind it through the JVM's zone. */
  private static Class<?> sqlTypeOf(Class<?> type) {
    return type == Instant.class ? Object.class : MethodType.methodType(type).wrap().returnType();
  }

  /** A field that is neither text, a flag nor a number is a time. */
  public static ValueKind kindOf(Field<?> field) {
    Class<?> type = field.getType();
    if (type == String.class) {
      return ValueKind.TEXT;
    }
    if (type == Boolean.class) {
      return ValueKind.BOOLEAN;
    }
    return Number.class.isAssignableFrom(type) ? ValueKind.INTEGER : ValueKind.DATETIME;
  }

  public String name() {
    return name;
  }

  public StateRows<R> on(SqlConnection connection) {
    return new StateRows<>(this, connection);
  }

  /** A column, for conditions and updates. Throws if the record has none of this name and type. */
  public Field<String> text(String column) {
    return field(column, String.class);
  }

  public Field<Long> number(String column) {
    return field(column, Long.class);
  }

  public Field<Boolean> flag(String column) {
    return field(column, Boolean.class);
  }

  public Field<Object> time(String column) {
    return field(column, Object.class);
  }

  private <T> Field<T> field(String column, Class<T> type) {
    if (fields().stream()
        .noneMatch(field -> field.getName().equals(column) && field.getType() == type)) {
      throw new IllegalArgumentException(name + " has no such column as " + column);
    }
    return DSL.field(DSL.quotedName(column), type);
  }

  public List<String> createStatements(Sql sql) {
    List<Column> columns =
        Stream.concat(fields().stream(), Stream.of(FORMAT_VERSION))
            .map(field -> column(field, sql.properties()))
            .toList();
    return new Ddl(sql).createStateTable(new Part(name, columns), key().size());
  }

  List<Field<?>> fields() {
    return List.copyOf(components.keySet());
  }

  List<Field<?>> key() {
    return fields().stream().filter(field -> has(field, PrimaryKey.class)).toList();
  }

  private boolean has(Field<?> field, Class<? extends Annotation> annotation) {
    RecordComponent component = components.get(field);
    return component != null && component.isAnnotationPresent(annotation);
  }

  Column column(Field<?> field, DialectProperties types) {
    ValueKind kind = has(field, SalesforceId.class) ? ValueKind.ID : kindOf(field);
    boolean isName =
        kind == ValueKind.TEXT && (has(field, PrimaryKey.class) || has(field, Name.class));
    return new Column(
        field.getName(), types.widest(kind), "", true, isName ? types.text("type.name") : null);
  }

  Map<Field<?>, @Nullable Object> valuesOf(R row) {
    Map<Field<?>, @Nullable Object> values = new HashMap<>(Map.of(FORMAT_VERSION, FORMAT));
    try {
      for (Map.Entry<Field<?>, RecordComponent> column : components.entrySet()) {
        values.put(column.getKey(), column.getValue().getAccessor().invoke(row));
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    return values;
  }

  /**
   * From a query of all {@link #fields}, with the times as text. They lose their fractions of a
   * second.
   */
  R rowOf(org.jooq.Record found) {
    Class<?>[] types = constructor.getParameterTypes();
    @Nullable Object[] values = new Object[types.length];
    for (int i = 0; i < types.length; i++) {
      values[i] =
          types[i] == Instant.class && found.get(i) instanceof String time
              ? Sql.instant(time)
              : found.get(i, types[i]);
    }
    try {
      return constructor.newInstance(values);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
