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
 * A warning, a problem or an error for people to read, and all the objects that it is about. When a
 * server is down, 800 objects fail for one cause, and that is said once.
 *
 * @param kind warning, problem, error, postponed or skipped
 * @param message that of the first object
 * @param code null for a warning or a problem, and for an object that is merely skipped
 * @param alsoIn what the other objects' messages name in place of the first one's table or name
 */
public record Note(
    String kind,
    List<String> objects,
    String message,
    Failure.@Nullable Code code,
    List<String> alsoIn) {
  public static final String WARNING = "warning";
  public static final String PROBLEM = "problem";
  public static final String ERROR = "error";
  private static final int MOST_NAMED = 20;

  public static List<Note> allOf(List<Outcome> outcomes) {
    Map<List<String>, Note> byCause = new LinkedHashMap<>();
    for (Outcome outcome : outcomes) {
      for (Note note : of(outcome)) {
        byCause.merge(
            List.of(note.kind, withoutNames(note.message, outcome)),
            note,
            (first, next) -> first.and(outcome, next.message));
      }
    }
    return List.copyOf(byCause.values());
  }

  private static List<Note> of(Outcome outcome) {
    List<String> object = List.of(outcome.name());
    List<Note> notes = new ArrayList<>();
    outcome
        .warnings()
        .forEach(warning -> notes.add(new Note(WARNING, object, warning, null, List.of())));
    // An error about work that waits for a problem has that problem's message in it.
    outcome.problems().stream()
        .filter(problem -> outcome.error() == null || !outcome.error().contains(problem.message()))
        .forEach(
            problem -> notes.add(new Note(PROBLEM, object, problem.toString(), null, List.of())));
    if (outcome.error() != null) {
      notes.add(
          new Note(
              outcome.status() == Status.FAILED ? ERROR : outcome.status().toString(),
              object,
              outcome.error(),
              outcome.code(),
              List.of()));
    }
    return notes;
  }

  private static String withoutNames(String message, Outcome outcome) {
    return message.replaceAll(
        "\\b(" + Pattern.quote(outcome.table()) + "|" + Pattern.quote(outcome.name()) + ")\\b", "");
  }

  private Note and(Outcome other, String itsMessage) {
    Stream<String> subject =
        itsMessage.equals(message)
            ? Stream.of()
            : Stream.of(itsMessage.contains(other.table()) ? other.table() : other.name());
    return new Note(
        kind,
        Stream.concat(objects.stream(), Stream.of(other.name())).distinct().toList(),
        message,
        code,
        Stream.concat(alsoIn.stream(), subject).toList());
  }

  public boolean isOfSkipped() {
    return kind.equals(Status.SKIPPED.toString());
  }

  public String text() {
    return Lists.abridged(objects, MOST_NAMED)
        + ": "
        + message
        + (alsoIn.isEmpty() ? "" : " (Likewise for " + Lists.abridged(alsoIn, MOST_NAMED) + ".)");
  }
}
