package io.sfmirror.objects;

import io.sfmirror.text.Hashes;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One worker's share of the objects. It depends on the name alone, so adding objects moves none.
 */
public record Shard(int index, int count) {
  public static final Shard ALL = new Shard(0, 1);

  public static Shard parse(String text) {
    Matcher match = Pattern.compile("(\\d{1,4})/(\\d{1,4})").matcher(text.strip());
    if (!match.matches() || Integer.parseInt(match.group(1)) >= Integer.parseInt(match.group(2))) {
      throw new IllegalArgumentException("write I/N with I from 0 to N - 1, such as 0/3");
    }
    return new Shard(Integer.parseInt(match.group(1)), Integer.parseInt(match.group(2)));
  }

  boolean has(String object) {
    return Math.floorMod(Hashes.of(object.toLowerCase(Locale.ROOT)), count) == index;
  }
}
