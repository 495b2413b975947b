package io.sfmirror.benchmark;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Times work by name, and prints the medians. */
final class Timings {
  interface Work {
    void run() throws Exception;
  }

  private final Map<String, List<Double>> seconds = new LinkedHashMap<>();

  void time(String what, Work work) throws Exception {
    long start = System.nanoTime();
    work.run();
    seconds.computeIfAbsent(what, key -> new ArrayList<>()).add((System.nanoTime() - start) / 1e9);
  }

  double median(String what) {
    return seconds.get(what).stream().sorted().toList().get(seconds.get(what).size() / 2);
  }

  void print() {
    seconds.forEach(
        (what, times) ->
            System.out.printf(
                Locale.ROOT,
                "  %-42s %6.1f s   %s%n",
                what,
                median(what),
                times.stream().map(time -> String.format(Locale.ROOT, "%.1f", time)).toList()));
  }

  void printRatio(String one, String other) {
    if (seconds.containsKey(one)) {
      System.out.printf(
          Locale.ROOT, "  %5.2fx  %s / %s%n", median(one) / median(other), one, other);
    }
  }
}
