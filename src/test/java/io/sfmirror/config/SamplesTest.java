package io.sfmirror.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.sfmirror.cli.Configs;
import io.sfmirror.config.Config.NewObjects;
import io.sfmirror.config.ObjectSettings.Api;
import io.sfmirror.config.ObjectSettings.MassDelete;
import io.sfmirror.secret.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The samples, the JSON Schema and the docs agree with the reader. */
class SamplesTest {
  private static final Path SCHEMA = Path.of("sample-config/sfmirror.schema.json");
  private static final Map<String, List<String>> KEYS = keysBySchemaPointer();

  private static Map<String, List<String>> keysBySchemaPointer() {
    ConfigReader reader = Configs.reader();
    Map<String, List<String>> keys = new HashMap<>();
    keys.put("/properties", reader.topKeys().names());
    keys.put("/properties/salesforce/properties", reader.salesforceKeys().names());
    keys.put("/properties/target/properties", reader.targetKeys().names());
    keys.put("/properties/s3/properties", S3Config.KEYS.names());
    keys.put(
        "/definitions/settings/properties",
        ObjectsReader.entryKeys(reader.groupsIn(KeyGroup.Place.EACH_OBJECT)).names());
    reader
        .groupsIn(KeyGroup.Place.OWN_SECTION)
        .forEach(
            group -> keys.put("/properties/" + group.section + "/properties", group.keys.names()));
    return keys;
  }

  static List<Path> samples() throws IOException {
    try (Stream<Path> files = Files.list(SCHEMA.getParent())) {
      return files.filter(file -> file.toString().endsWith(".yaml")).sorted().toList();
    }
  }

  private static List<?> violations(String yaml) throws IOException {
    return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7)
        .getSchema(Files.readString(SCHEMA))
        .validate(yaml, InputFormat.YAML);
  }

  @ParameterizedTest
  @MethodSource("samples")
  void eachSampleLoadsAndFitsTheSchema(Path sample) throws IOException {
    Map<String, String> environment =
        Map.of(
            "SF_CLIENT_ID",
            "id",
            "SF_CLIENT_SECRET",
            "secret",
            "DB_USER",
            "me",
            "HASH_KEY",
            "secret",
            "DB_PASSWORD",
            "secret");
    assertThat(Configs.read(sample, environment, new Secrets()).entryFor("account")).isNotNull();
    assertThat(violations(Files.readString(sample))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "objets: [Account]",
        "defaults: {table: x}",
        "defaults: {deletes: soft}",
        "objects: [{where: x}]",
        "keepRuns: 30",
        "parallelism: 0"
      })
  void theSchemaFindsMistakes(String line) throws IOException {
    assertThat(violations("salesforce: {url: x}\n" + line)).isNotEmpty();
  }

  @Test
  void theSchemaHasTheReadersKeysAndChoices() throws IOException {
    JsonNode schema = new ObjectMapper().readTree(SCHEMA.toFile());
    KEYS.forEach(
        (pointer, keys) ->
            assertThat(schema.at(pointer).fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(keys));
    Map.of(
            "watermark",
            Strategy.values(),
            "deletes",
            DeleteMode.values(),
            "massDelete",
            MassDelete.values(),
            "api",
            Api.values(),
            "newObjects",
            NewObjects.values(),
            "identifierCase",
            IdentifierCase.values())
        .forEach(
            (key, choices) ->
                assertThat(schema.findValue(key).findValue("enum"))
                    .map(JsonNode::asText)
                    .isEqualTo(
                        Stream.of(choices)
                            .map(choice -> choice.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                            .toList()));
  }

  @Test
  void theFullSampleAndTheDocsHaveEveryKey() throws IOException {
    List<String> keys = KEYS.values().stream().flatMap(List::stream).toList();
    assertThat(Files.readString(Path.of("sample-config/full.yaml")))
        .contains(keys.stream().map(key -> " " + key + ":").map(String::strip).toList());
    assertThat(Files.readString(Path.of("docs/configuration.md")))
        .contains(keys.stream().map(key -> "`" + key + "`").toList());
  }
}
