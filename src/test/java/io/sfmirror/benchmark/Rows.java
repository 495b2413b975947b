package io.sfmirror.benchmark;

import static java.util.stream.Collectors.joining;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.RecordIds;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The benchmark's made-up rows. A row depends on its number alone, so every process agrees on it.
 */
final class Rows {
  static final List<String> FIELDS = fields();
  static final List<String> TEXT_FIELDS =
      Stream.concat(
              FIELDS.stream().limit(5),
              IntStream.range(0, 4).mapToObj(i -> "Body" + i + "__c:textarea:131072"))
          .toList();

  private static final Instant FIRST = Instant.parse("2024-01-01T00:00:00Z");
  private static final String[] WORDS =
      "north south global united systems partners energy retail capital digital harbour summit review order renewal contract Zürich service pending approved"
          .split(" ");

  private static final int[] BLOCK_STARTS = {
    0, 6000, 31_000, 120_000, 137_000, 290_000, 420_000, 445_000, 610_000, 800_000, 930_000
  };
  private static final Boolean[] IS_TEXT =
      FIELDS.stream()
          .map(field -> type(field).matches("string|picklist|textarea"))
          .toArray(Boolean[]::new);

  private Rows() {}

  private static List<String> fields() {
    List<String> fields =
        new ArrayList<>(
            List.of(
                "Id:id",
                "IsDeleted:boolean",
                "CreatedDate:datetime",
                "LastModifiedDate:datetime",
                "SystemModstamp:datetime"));
    for (String kind :
        List.of(
            "4 reference",
            "12 string:80",
            "4 picklist:40",
            "5 currency",
            "2 int",
            "3 boolean",
            "2 date",
            "2 datetime",
            "1 textarea:32000")) {
      String[] countAndType = kind.split(" ");
      for (int i = 0; i < Integer.parseInt(countAndType[0]); i++) {
        fields.add("Field" + fields.size() + "__c:" + countAndType[1]);
      }
    }
    return fields;
  }

  static String name(String field) {
    return field.substring(0, field.indexOf(':'));
  }

  static String type(String field) {
    return field.split(":")[1];
  }

  /**
   * Ids come in blocks, as in a real org: of uneven size, far apart, and with other orgs' Ids
   * between their own. A higher number has a higher Id.
   */
  static String id(int number) {
    int found = Arrays.binarySearch(BLOCK_STARTS, number);
    int block = found >= 0 ? found : -found - 2;
    long step = 1 + block * 37L % 90;
    long start = block * 20_000_000_000L + block * block * block * 3_000_000_000L;
    return RecordIds.numbered(
        "a00", block < 4 ? "3h" : "Rz", start + 1 + (number - BLOCK_STARTS[block]) * step);
  }

  static String[] row(List<String> fields, int number) {
    return row(fields, number, FIRST.plusSeconds(number * 7L));
  }

  /** The same row with two in five of its texts null. */
  static String[] sparseRow(int number) {
    String[] row = row(FIELDS, number);
    SplittableRandom random = new SplittableRandom(number);
    for (int i = 0; i < row.length; i++) {
      if (IS_TEXT[i] && random.nextInt(100) < 35) {
        row[i] = null;
      }
    }
    return row;
  }

  /** Another stamp gives other values. About one in twelve is null. */
  static String[] row(List<String> fields, int number, Instant stamp) {
    SplittableRandom random =
        new SplittableRandom(number * 31L + stamp.getEpochSecond() * 1_000_003L);
    String[] row = new String[fields.size()];
    row[0] = id(number);
    row[1] = "false";
    row[2] = OrgObject.stamp(FIRST.plusSeconds(number));
    row[3] = OrgObject.stamp(stamp);
    row[4] = row[3];
    for (int i = 5; i < row.length; i++) {
      row[i] =
          fields.get(i).endsWith("131072")
              ? longText(random)
              : random.nextInt(12) == 0 ? null : value(type(fields.get(i)), random);
    }
    return row;
  }

  private static String value(String type, SplittableRandom random) {
    return switch (type) {
      case "reference" -> RecordIds.numbered("001", "Ra", random.nextInt(200_000));
      case "string" -> word(random) + " " + random.nextInt(10_000);
      case "picklist" -> word(random);
      case "currency" -> BigDecimal.valueOf(random.nextInt(100_000_000), 2).toPlainString();
      case "int" -> String.valueOf(random.nextInt(10_000));
      case "boolean" -> String.valueOf(random.nextBoolean());
      case "date" -> LocalDate.ofEpochDay(15_000 + random.nextInt(5000)).toString();
      case "datetime" -> OrgObject.stamp(FIRST.plusSeconds(random.nextInt(30_000_000)));
      default -> Stream.generate(() -> word(random)).limit(14).collect(joining(" "));
    };
  }

  /** One character beyond Latin-1 doubles the size of a Java string. */
  private static String longText(SplittableRandom random) {
    StringBuilder text = new StringBuilder("漢");
    while (text.length() < 131_072) {
      text.append(word(random)).append(' ');
    }
    return text.substring(0, 131_072);
  }

  private static String word(SplittableRandom random) {
    return WORDS[random.nextInt(WORDS.length)];
  }
}
