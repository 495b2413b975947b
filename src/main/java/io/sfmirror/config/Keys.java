package io.sfmirror.config;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Declares the keys of a section, each with its default and its check. Messages list the keys in
 * the order of their declaration.
 *
 * <p>A parser rejects a value with an IllegalArgumentException that says what to write instead.
 */
public final class Keys {
  private record Declaration(Key<?> key, @Nullable String listedBefore) {}

  private final List<Declaration> declarations;
  private final List<Key<List<String>>> fieldLists;
  private final @Nullable String listedBefore;

  public Keys() {
    this(new ArrayList<>(), new ArrayList<>(), null);
  }

  private Keys(
      List<Declaration> declarations,
      List<Key<List<String>>> fieldLists,
      @Nullable String listedBefore) {
    this.declarations = declarations;
    this.fieldLists = fieldLists;
    this.listedBefore = listedBefore;
  }

  /**
   * For a {@link KeyGroup}: keys declared through the result are listed before this key of the
   * section that they join, instead of last.
   */
  public Keys listedBefore(String key) {
    return new Keys(declarations, fieldLists, key);
  }

  /** A key that none of the other methods can express. */
  public <T> Key<T> custom(String name, Key.Reader<T> reader) {
    Key<T> key = new Key<>(name, reader);
    declarations.add(new Declaration(key, listedBefore));
    return key;
  }

  /** A key that holds a section or a list of sections, and no value of its own. */
  Key<?> nested(String name) {
    return custom(name, (section, key) -> null);
  }

  public Key<String> text(String name) {
    return custom(name, Section::text);
  }

  /** Text exactly as it is written, spaces included, as a password needs. */
  public Key<String> verbatim(String name) {
    return custom(name, Section::verbatim);
  }

  public Key<Path> path(String name) {
    return custom(name, Section::path);
  }

  public <T> Key<T> parsed(String name, Function<String, ? extends @Nullable T> parser) {
    return custom(name, (section, key) -> section.parsed(key, parser));
  }

  public <T> Key<T> parsed(String name, Function<String, T> parser, T fallback) {
    return custom(
        name, (section, key) -> requireNonNullElse(section.parsed(key, parser), fallback));
  }

  /** A YAML list, or one text with commas between the items. Empty if the key is absent. */
  public <T> Key<List<T>> list(String name, Function<String, T> parser) {
    return custom(name, (section, key) -> section.list(key, parser));
  }

  public Key<Integer> number(String name, int least, int most, int fallback) {
    return parsed(
        name,
        text -> {
          int number = text.matches("\\d{1,9}") ? Integer.parseInt(text) : -1;
          if (number < least || number > most) {
            throw new IllegalArgumentException(
                "write a whole number from " + least + " to " + most);
          }
          return number;
        },
        fallback);
  }

  public Key<Boolean> flag(String name, boolean fallback) {
    return parsed(
        name,
        text -> {
          if (!text.matches("(?i)true|false|yes|no|on|off")) {
            throw new IllegalArgumentException("write true or false");
          }
          return text.matches("(?i)true|yes|on");
        },
        fallback);
  }

  public <E extends Enum<E>> Key<E> choice(String name, E fallback) {
    Map<String, E> choices = new LinkedHashMap<>();
    for (E choice : fallback.getDeclaringClass().getEnumConstants()) {
      choices.put(spelling(choice.name()), choice);
    }
    return parsed(
        name,
        text -> {
          E choice = choices.get(spelling(text));
          if (choice == null) {
            throw new IllegalArgumentException(
                "choose one of " + String.join(", ", choices.keySet()));
          }
          return choice;
        },
        fallback);
  }

  private static String spelling(String choice) {
    return choice.toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** A duration, or a word such as "off", which reads as null. */
  public Key<Duration> interval(String name, Duration fallback) {
    return custom(name, (section, key) -> section.interval(key, fallback));
  }

  public static boolean isOff(String text) {
    return text.matches("(?i)off|false|no|never");
  }

  /** An object's list of field names. The commands warn of a name that the object lacks. */
  public Key<List<String>> fieldNames(String name) {
    return fieldNames(name, field -> true);
  }

  Key<List<String>> fieldNames(String name, Predicate<String> counts) {
    Key<List<String>> list =
        custom(
            name,
            (section, key) -> {
              List<NamePattern> names = section.list(key, NamePattern::new);
              if (names.stream().anyMatch(NamePattern::isWildcard)) {
                section.problem(key, key + " takes whole field names, not patterns.");
              }
              return names.stream().map(NamePattern::toString).filter(counts).toList();
            });
    fieldLists.add(list);
    return list;
  }

  public List<Key<?>> all() {
    return declarations.stream().<Key<?>>map(Declaration::key).toList();
  }

  List<String> names() {
    return all().stream().map(Key::name).toList();
  }

  List<Key<List<String>>> fieldLists() {
    return fieldLists.stream().sorted(Comparator.comparingInt(all()::indexOf)).toList();
  }

  /** These keys and the others, as the keys of one section. */
  Keys joinedBy(List<Keys> others) {
    Keys joined = new Keys(new ArrayList<>(declarations), new ArrayList<>(fieldLists), null);
    for (Keys other : others) {
      other.declarations.forEach(joined::insert);
      joined.fieldLists.addAll(other.fieldLists);
    }
    return joined;
  }

  private void insert(Declaration declaration) {
    List<String> names = names();
    if (names.contains(declaration.key.name())) {
      throw new IllegalStateException("The key " + declaration.key + " is declared twice");
    }
    int position = declaration.listedBefore == null ? -1 : names.indexOf(declaration.listedBefore);
    declarations.add(position < 0 ? names.size() : position, declaration);
  }
}
