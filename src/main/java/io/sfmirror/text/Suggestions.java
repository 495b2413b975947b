package io.sfmirror.text;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Guesses what a mistyped name was meant to be. */
public final class Suggestions {
  private Suggestions() {}

  /** A sentence to append, with a leading space, or nothing if no name is near. */
  public static String didYouMean(String typed, Collection<String> known) {
    String lower = typed.toLowerCase(Locale.ROOT);
    int furthest = Math.max(2, typed.length() / 3);
    return known.stream()
        .min(Comparator.comparingInt(name -> distance(lower, name)))
        .filter(name -> distance(lower, name) <= furthest)
        .map(name -> " Did you mean " + name + "?")
        .orElse("");
  }

  private static int distance(String typed, String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    // A forgotten suffix is the most common slip with custom objects and fields.
    return lower.equals(typed + "__c")
        ? 0
        : LevenshteinDistance.getDefaultInstance().apply(typed, lower);
  }
}
