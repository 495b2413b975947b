package io.sfmirror.benchmark;

import io.sfmirror.simulator.FileObjects;
import io.sfmirror.simulator.LinkModel;
import io.sfmirror.simulator.Org;
import io.sfmirror.simulator.RandomBytes;
import io.sfmirror.simulator.Simulator;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;

/**
 * Many small files at the realistic link's latency, and one large file from an instant Salesforce.
 */
final class Downloads {
  private static final int SMALL_FILES = 300;
  private static final int SMALL_BYTES = 10_000;
  private static final long LARGE_BYTES = 2L << 30;

  private Downloads() {}

  static void measure(Target target) throws Exception {
    Timings timings = new Timings();
    Org org = new Org(Instant::now);
    FileObjects files = new FileObjects(org);
    IntStream.range(0, SMALL_FILES)
        .forEach(i -> files.attach("Small", "", RandomBytes.file(SMALL_BYTES, i)));
    files.upload("Large", RandomBytes.file(LARGE_BYTES, 0));
    try (Simulator simulator = new Simulator(org, 0)) {
      download(
          new Sfmirror(simulator.url(), target), timings, "a file of 2 GB", "ContentVersion", 1);
      org.setNetwork(new LinkModel(Benchmark.LINK.latency(), Duration.ZERO, 0));
      download(
          new Sfmirror(simulator.url(), target).withConnections(1),
          timings,
          "small files one at a time",
          "Attachment",
          SMALL_FILES);
      download(
          new Sfmirror(simulator.url(), target), timings, "small files", "Attachment", SMALL_FILES);
    }
    target.reset();
    timings.print();
    timings.printRatio("small files one at a time", "small files");
  }

  private static void download(
      Sfmirror sfmirror, Timings timings, String what, String object, int files) throws Exception {
    String settings = "{name: " + object + ", blobs: '" + what + "'}";
    sfmirror.target().reset();
    sfmirror.run(settings, "init");
    timings.time(
        what,
        () ->
            Benchmark.require(
                sfmirror.run(settings, "sync").at("/objects/0/files/downloaded").asLong(), files));
  }
}
