package io.sfmirror.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;

/** Loads over a realistic link, where Salesforce is the limit and not the database. */
final class SlowLink {
  private SlowLink() {}

  /** {@code packedBytes} is the size of the large object's pages as they travel. */
  static void measure(Sfmirror sfmirror, long packedBytes) throws Exception {
    Timings timings = new Timings();
    load(sfmirror, timings, "one large object", "Half__c", Benchmark.ROWS / 2, "bulk");
    for (int rows : PageServer.SIZES_AROUND_BULK) {
      for (String api : List.of("soap", "bulk")) {
        load(sfmirror, timings, rows + " rows over " + api, "Rows" + rows + "__c", rows, api);
      }
    }
    sfmirror.target().reset();
    timings.print();
    double oneConnection = (double) packedBytes / Benchmark.LINK.bytesPerSecond();
    System.out.printf(
        Locale.ROOT,
        "  %5.2fx  the speed of one connection, which needs %.0f s for the large object's %,d"
            + " bytes%n",
        oneConnection / timings.median("one large object"),
        oneConnection,
        packedBytes);
  }

  private static void load(
      Sfmirror sfmirror, Timings timings, String what, String object, int rows, String api)
      throws Exception {
    sfmirror.target().reset();
    sfmirror.run(object, "init");
    timings.time(
        what,
        () -> {
          JsonNode result = sfmirror.run("{name: " + object + ", api: " + api + "}", "sync");
          Benchmark.require(result.at("/objects/0/inserted").asLong(), rows);
          System.out.println("  API calls for " + what + ": " + result.path("apiCalls"));
        });
  }
}
