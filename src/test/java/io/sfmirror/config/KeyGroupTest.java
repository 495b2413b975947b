package io.sfmirror.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sfmirror.secret.Secrets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A feature's keys are read like the reader's own, although it knows none of them. */
class KeyGroupTest {
  private static final Keys SECTION_KEYS = new Keys();
  private static final Key<Integer> LEVEL = SECTION_KEYS.number("level", 1, 9, 3);
  private static final KeyGroup<Integer> SECTION =
      KeyGroup.inSection(
          "audit", Integer.class, SECTION_KEYS, (section, context) -> section.get(LEVEL));
  private static final Keys OBJECT_KEYS = new Keys().listedBefore("watermark");
  private static final Key<List<String>> WATCHED = OBJECT_KEYS.fieldNames("watched");
  private static final KeyGroup<String> OBJECT =
      KeyGroup.inEachObject(
          String.class, OBJECT_KEYS, (section, context) -> String.join("+", section.get(WATCHED)));

  private static Config read(String yaml, List<KeyGroup<?>> groups) {
    return new ConfigReader(groups, List.of(), Map.of(), new Secrets())
        .readUnsaved(Path.of("x.yaml"), "salesforce: {cliAlias: a}\n" + yaml);
  }

  private static Config read(String yaml) {
    return read(yaml, List.of(SECTION, OBJECT));
  }

  @Test
  void aSectionHasItsValueOrItsDefault() {
    assertThat(read("audit: {level: 7}").groups().get(SECTION)).isEqualTo(7);
    assertThat(read("").groups().get(SECTION)).isEqualTo(3);
  }

  @Test
  void anObjectTakesTheDefaultsUnlessItHasTheKey() {
    List<ObjectSettings> objects =
        read("defaults: {watched: A}\nobjects: [Account, {name: Lead, watched: 'B, C'}]")
            .objects()
            .stream()
            .map(ObjectEntry::settings)
            .toList();
    assertThat(objects).map(settings -> settings.groups().get(OBJECT)).containsExactly("A", "B+C");
    assertThat(objects)
        .map(ObjectSettings::namedFields)
        .containsExactly(List.of(), List.of("B", "C"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          audit: {level: 0}    | write a whole number from 1 to 9
          audit: {levle: 1}    | Did you mean level?
          audti: {level: 1}    | Did you mean audit?
          defaults: {zzzz: 1}  | The keys are: enabled, watched, watermark,
          """)
  void mistakesAreReported(String yaml, String words) {
    assertThatThrownBy(() -> read(yaml)).hasMessageContaining(words);
  }

  @Test
  void twoGroupsCannotHaveTheSameKey() {
    assertThatThrownBy(() -> read("", List.of(OBJECT, OBJECT)))
        .hasMessageContaining("watched is declared twice");
  }
}
