package io.sfmirror.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Times work by name, and prints the medians. */
final class Timings {
  /** Follows a name, for the CPU time of the processes that the work has run. */
  static final String CPU = ", CPU time";

  private static final Path STATISTICS = Path.of("/proc/self/stat");
  private static final double TICKS_A_SECOND = 100;

  interface Work {
    void run() throws Exception;
  }

  private final Map<String, List<Double>> seconds = new LinkedHashMap<>();

  void time(String what, Work work) throws Exception {
    double cpuBefore = cpuOfEndedChildren();
    long start = System.nanoTime();
    work.run();
    add(what, (System.nanoTime() - start) / 1e9);
    double cpu = cpuOfEndedChildren() - cpuBefore;
    if (cpu > 0) {
      add(what + CPU, cpu);
    }
  }

  /** Always 0 outside Linux. */
  private static double cpuOfEndedChildren() throws IOException {
    if (!Files.exists(STATISTICS)) {
      return 0;
    }
    // The fields cutime and cstime.
    String[] fields = Files.readString(STATISTICS).split(" ");
    return (Long.parseLong(fields[15]) + Long.parseLong(fields[16])) / TICKS_A_SECOND;
  }

  private void add(String what, double time) {
    seconds.computeIfAbsent(what, key -> new ArrayList<>()).add(time);
  }

  double median(String what) {
    return seconds.get(what).stream().sorted().toList().get(seconds.get(what).size() / 2);
  }

  void print() {
    seconds.forEach(
        (what, times) ->
            System.out.printf(
                Locale.ROOT,
                "  %-52s %7.2f s   %s%n",
                what,
                median(what),
                times.stream().map(time -> String.format(Locale.ROOT, "%.1f", time)).toList()));
  }

  void printRatio(String one, String other) {
    if (seconds.containsKey(one) && seconds.containsKey(other)) {
      System.out.printf(
          Locale.ROOT, "  %5.2fx  %s / %s%n", median(one) / median(other), one, other);
    }
  }
}
