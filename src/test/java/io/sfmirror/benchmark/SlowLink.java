package io.sfmirror.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** Loads over a realistic link, where Salesforce is the limit and not the database. */
final class SlowLink {
  private final Timings timings = new Timings();

  void measure(Sfmirror sfmirror) throws Exception {
    for (int connections : List.of(10, 5, 1)) {
      load(
          sfmirror.withConnections(connections),
          "connections: " + connections,
          "Half__c",
          Benchmark.ROWS / 2,
          "bulk");
    }
    for (int rows : PageServer.SMALL_SIZES) {
      String object = "Rows" + rows + "__c";
      load(sfmirror, rows + " rows over SOAP", object, rows, "soap");
      load(sfmirror.withConnections(1), rows + " rows in one job", object, rows, "bulk");
      load(sfmirror, rows + " rows by default", object, rows, "auto");
    }
    sfmirror.target().reset();

    timings.print();
    timings.printRatio("connections: 1", "connections: 5");
    timings.printRatio("connections: 1", "connections: 10");
  }

  private void load(Sfmirror sfmirror, String what, String object, int rows, String api)
      throws Exception {
    sfmirror.target().reset();
    sfmirror.run(object, "init");
    timings.time(
        what,
        () -> {
          JsonNode result = sfmirror.run("{name: " + object + ", api: " + api + "}", "sync");
          System.out.println("  API calls for " + what + ": " + result.path("apiCalls"));
        });
    sfmirror.target().requireRows(object, rows);
  }
}
