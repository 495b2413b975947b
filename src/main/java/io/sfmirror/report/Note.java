package io.sfmirror.report;

import io.sfmirror.failure.Failure;
import io.sfmirror.text.Lists;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A warning or an error for people to read, and all the objects that it is about. When a server is
 * down, 800 objects fail for one cause, and that is said once.
 *
 * @param kind warning, error, postponed or skipped
 * @param message that of the first object
 * @param problem null for a warning, and for an object that is merely skipped
 * @param othersDiffer whether the others' messages have their own names or tables in them
 */
public record Note(
    String kind,
    List<String> objects,
    String message,
    Failure.@Nullable Code problem,
    boolean othersDiffer) {
  public static final String WARNING = "warning";
  public static final String ERROR = "error";
  private static final int MOST_NAMED = 20;

  public static List<Note> allOf(List<Outcome> outcomes) {
    Map<List<String>, Note> byCause = new LinkedHashMap<>();
    for (Outcome outcome : outcomes) {
      for (Note note : of(outcome)) {
        byCause.merge(List.of(note.kind, withoutNames(note.message, outcome)), note, Note::and);
      }
    }
    return List.copyOf(byCause.values());
  }

  private static List<Note> of(Outcome outcome) {
    List<String> object = List.of(outcome.name());
    List<Note> notes = new ArrayList<>();
    outcome
        .warnings()
        .forEach(warning -> notes.add(new Note(WARNING, object, warning, null, false)));
    if (outcome.error() != null) {
      notes.add(
          new Note(
              outcome.status() == Status.FAILED ? ERROR : outcome.status().toString(),
              object,
              outcome.error(),
              outcome.problem(),
              false));
    }
    return notes;
  }

  private static String withoutNames(String message, Outcome outcome) {
    return message.replaceAll(
        "\\b(" + Pattern.quote(outcome.table()) + "|" + Pattern.quote(outcome.name()) + ")\\b", "");
  }

  private Note and(Note other) {
    return new Note(
        kind,
        Stream.concat(objects.stream(), other.objects.stream()).distinct().toList(),
        message,
        problem,
        othersDiffer || !message.equals(other.message));
  }

  public boolean isOfSkipped() {
    return kind.equals(Status.SKIPPED.toString());
  }

  public String text() {
    return Lists.abridged(objects, MOST_NAMED)
        + ": "
        + message
        + (othersDiffer ? " (Likewise for the others.)" : "");
  }
}
