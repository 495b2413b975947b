package io.sfmirror.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.files.FileField.Body;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileFieldTest {
  private static FieldDescription field(String name) {
    return new FieldDescription(
        name,
        name,
        "string",
        0,
        true,
        false,
        null,
        null,
        false,
        false,
        false,
        null,
        FieldDescription.Notes.NONE,
        false);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a stored file             |            | 6          | abc | S | abc     | 6
          no checksum               |            | 6.0        |     |   | noon 6  | 6
          2 GB from version 66      | 3000000000 |            | abc | S | abc     | 3000000000
          2 GB, with no size        |            |            | abc | S | abc     |
          2 GB, with a capped size  |            | 2147483647 | abc | S | abc     |
          2 GB, with a wrapped size |            | -5         | abc | S | abc     |
          an empty file             |            | 0          | abc | S | abc     |
          a web link                |            | 0          |     | S |         |
          an external file          |            | 6          |     | E |         |
          """)
  void whatARowSaysOfItsBody(
      String what,
      String longSize,
      String size,
      String checksum,
      String location,
      String revision,
      Long bytes) {
    FileField file =
        new FileField(
            field("Data"),
            List.of(field("Long"), field("Size")),
            field("Checksum"),
            field("Location"),
            field("Stamp"));
    Map<String, String> row = new HashMap<>(Map.of("Stamp", "noon"));
    row.put("Long", longSize);
    row.put("Size", size);
    row.put("Checksum", checksum);
    row.put("Location", location);

    assertThat(file.bodyOf(row).orElse(null))
        .isEqualTo(revision == null ? null : new Body(revision, bytes, checksum));
  }
}
