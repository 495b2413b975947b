package io.sfmirror.privacy;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.config.Config;
import io.sfmirror.database.Follower;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.Target;
import io.sfmirror.privacy.ErasureEntry.Role;
import io.sfmirror.text.Lists;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Lifts the blocks of some records and of all that went with them, apart from what another erasure
 * has taken too.
 */
public record UndoErasure(Config config, Target target) {
  private static final int MOST_NAMED = 10;

  public List<Erase.Result> undo(String typedObject, List<String> ids) {

    SchemaTables tables;
    try (Inspector inspector = target.inspect()) {
      tables = new SchemaTables(config, target.names(), inspector);
    }
    String object = tables.spelling(typedObject);
    target.prepare();
    return ErasureLog.update(target, stored -> undo(object, ids, tables, stored));
  }

  private static List<Erase.Result> undo(
      String object, List<String> ids, SchemaTables tables, ErasureLog stored) {
    // Either half of a person account stands for the request.
    List<String> requests =
        Stream.concat(
                ids.stream(),
                stored.ofRecords(ids).stream()
                    .filter(ErasureEntry::isNamed)
                    .map(ErasureEntry::request))
            .distinct()
            .toList();
    Set<ErasureEntry> lifted = new LinkedHashSet<>(stored.ofRequests(requests));
    // The erasures of earlier releases have no entries.
    ids.forEach(id -> lifted.add(new ErasureEntry(object, id, id, Role.NAMED)));
    Map<String, String> takenByOthers = new TreeMap<>();
    stored.ofRecords(lifted.stream().map(ErasureEntry::id).distinct().toList()).stream()
        .filter(entry -> entry.isErased() && !requests.contains(entry.request()))
        .forEach(entry -> takenByOthers.put(entry.id(), entry.request()));
    lifted.removeIf(entry -> takenByOthers.containsKey(entry.id()));

    Map<String, List<String>> undone = ErasureEntry.idsByObject(lifted);
    undone.replaceAll((name, some) -> stored.unblock(name, tables.namesFor(name), some));
    stored.forget(requests);

    List<String> warnings =
        warnings(
            ids, takenByOthers, undone.values().stream().flatMap(List::stream).collect(toSet()));
    return Stream.concat(
            tables.of(object).stream(),
            tables.all().stream()
                .filter(table -> !undone.getOrDefault(table.object(), List.of()).isEmpty()))
        .distinct()
        .map(
            table ->
                new Erase.Result(
                    Erase.done(
                        table, table.object().equalsIgnoreCase(object) ? warnings : List.of()),
                    Map.of(
                        Follower.ROWS,
                        (long) undone.getOrDefault(table.object(), List.of()).size()),
                    0))
        .toList();
  }

  private static List<String> warnings(
      List<String> ids, Map<String, String> takenByOthers, Set<String> undone) {
    List<String> warnings = new ArrayList<>();
    for (String id : ids) {
      if (takenByOthers.containsKey(id)) {
        warnings.add(
            "%s stays out, as it went with the erasure of %s. Undo that one."
                .formatted(id, takenByOthers.get(id)));
      }
    }
    List<String> others =
        ids.stream().filter(id -> !takenByOthers.containsKey(id) && !undone.contains(id)).toList();
    if (!others.isEmpty()) {
      warnings.add(
          "Not erased, so there is nothing to undo: " + Lists.abridged(others, MOST_NAMED) + ".");
    }
    return warnings;
  }
}
