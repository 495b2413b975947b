package io.sfmirror.events;

import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.report.Finding;
import io.sfmirror.sync.Feature;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What {@code events: true} adds to {@code check} and {@code status}. Under {@code run}, an {@link
 * EventSubscriber} does the work.
 */
public final class Events implements Feature {
  @Override
  public List<StateTable<?>> onDemandTables() {
    return List.of(EventsTable.TABLE);
  }

  @Override
  public List<Finding> check(CheckContext context) {
    return new EventsCheck(context).run(context.interval());
  }

  @Override
  public Map<String, EventStatus> status(
      List<ConfiguredObject> objects, Checkpoints checkpoints, Catalog catalog) {
    List<String> tables =
        objects.stream()
            .filter(object -> EventSettings.areFollowed(object.settings()))
            .map(ConfiguredObject::table)
            .toList();
    Map<String, EventStatus> stored =
        tables.isEmpty() ? Map.of() : new EventsTable(catalog.connection()).readAll();
    Instant now = Instant.now();
    Map<String, EventStatus> statuses = new HashMap<>();
    tables.forEach(
        table -> statuses.put(table, stored.getOrDefault(table, EventStatus.never(now)).asOf(now)));
    return statuses;
  }
}
