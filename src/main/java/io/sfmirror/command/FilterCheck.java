package io.sfmirror.command;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.config.DeleteMode;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.preflight.Workload;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.text.Plural;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds each {@code where} that is probably a mistake, before a sync meets it. */
final class FilterCheck {
  private FilterCheck() {}

  /** {@code liveRows} is by object name, for those that have a table. */
  static List<String> warnings(Workload workload, Map<String, Long> liveRows) {
    Map<ReplicatedObject, Probe> probes = new LinkedHashMap<>();
    workload.objects().stream()
        .filter(object -> object.settings().where() != null)
        .forEach(object -> probes.put(object, Probe.changes(object.liveIds(), null)));
    workload.describer().probe(List.copyOf(probes.values()));
    List<String> warnings = new ArrayList<>();
    probes.forEach(
        (object, probe) -> {
          long matching = requireNonNullElse(probe.countOf(object.liveIds()), Probe.NOT_COUNTED);
          warning(object, matching, liveRows.getOrDefault(object.name(), 0L))
              .ifPresent(warnings::add);
        });
    return warnings;
  }

  private static Optional<String> warning(ReplicatedObject object, long matching, long inTable) {
    DeleteMode deletes = object.settings().deletes();
    boolean losesMost =
        deletes.appliesDeletes() && matching >= 0 && inTable - matching > inTable / 2;
    if (matching != 0 && !losesMost) {
      return Optional.empty();
    }
    String loss =
        ", so it leaves out %s of the %s in %s"
            .formatted(
                matching == 0 ? "all" : "most", Plural.of(inTable, "row"), object.table().name());
    return Optional.of(
        "The 'where' of %s matches %s%s. Check that this is meant."
            .formatted(
                object.name(),
                matching == 0 ? "no row" : Plural.of(matching, "row"),
                losesMost ? loss : ""));
  }
}
