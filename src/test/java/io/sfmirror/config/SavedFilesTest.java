package io.sfmirror.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sfmirror.cli.Configs;
import io.sfmirror.failure.Failure;
import io.sfmirror.secret.Secrets;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as people, editors and spreadsheets save them. */
class SavedFilesTest {
  private static final String CLEAN =
      """
      salesforce:
        url: https://acme.my.salesforce.com
        username: zoë@example.com
        password: secret
      defaults:
        deletes: flag
      objects: [Account, Contact, "*__c"]
      """;

  @TempDir Path folder;

  private Config read(String text) throws IOException {
    return read(text.getBytes(UTF_8));
  }

  private Config read(byte[] bytes) throws IOException {
    return Configs.read(
        Files.write(folder.resolve("sfmirror.yaml"), bytes),
        Map.of("PASSWORD", "a: #b\"", "EMPTY", ""),
        new Secrets());
  }

  @ParameterizedTest
  @CsvSource({
    "UTF-8, true",
    "UTF-16LE, true",
    "UTF-16BE, true",
    "UTF-16LE, false",
    "UTF-16BE, false"
  })
  void encodingsAndLineEndings(String charset, boolean mark) throws IOException {
    String start = mark ? "\uFEFF" : "";
    assertThat(read((start + CLEAN.replace("\n", " \r\n\r\n")).getBytes(charset)))
        .isEqualTo(read(CLEAN));
    Files.write(
        folder.resolve("objects.txt"),
        (start + "Account\r\nContact\r\n*__c\r\n").getBytes(charset));
    assertThat(read(CLEAN.replaceFirst("objects.*", "objectsFile: objects.txt")))
        .isEqualTo(read(CLEAN));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Account,Contact,*__c",
        "account; CONTACT; *__C;\n;;\n",
        "# ours\n\n  Account \t\nContact # people\n\n*__c,",
        "sep=;\n\"Account\";\"Contact\"\n\"*__c\"",
        "Account\tContact\rAccount\r\u00A0*__c"
      })
  void objectLists(String list) throws IOException {
    Files.writeString(folder.resolve("objects.txt"), list);
    assertThat(read(CLEAN.replaceFirst("objects.*", "objectsFile: objects.txt")))
        .isEqualTo(read(CLEAN));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
              [Account, Contact, "*__c"] | account; contact, *__c,
              deletes: flag | deletes:\u00A0flag
          deletes: flag | Deletes :  FLAG  # kept
              https://acme.my.salesforce.com | acme.my.salesforce.com/
              https://acme.my.salesforce.com | https://Acme.lightning.force.com/lightning/o/Account/list?filterName=Recent
              password: secret | password: ${UNSET:-secret}
              password: secret | password: ${EMPTY:-secret}
          """)
  void otherSpellings(String clean, String typed) throws IOException {
    assertThat(read(CLEAN.replace(clean, typed))).isEqualTo(read(CLEAN));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          012345 | 012345
          no | no
          1e3 | 1e3
          null | null
          $${PASSWORD} | ${PASSWORD}
          ${PASSWORD} | a: #b"
          """)
  void aPasswordStaysText(String typed, String meant) throws IOException {
    assertThat(
            ((Login.Password) read(CLEAN.replace("secret", typed)).salesforce().login())
                .password()
                .reveal())
        .isEqualTo(meant);
  }

  @Test
  void whatIsAmbiguousIsRefusedWithFileAndLine() throws IOException {
    assertRefused(CLEAN + "objects: [Lead]\n", "sfmirror.yaml:8", "twice");
    assertRefused(CLEAN.replace("  deletes", "\tdeletes"), "sfmirror.yaml:6", "tab");
    assertRefused(CLEAN.replace("secret", "!secret"), "sfmirror.yaml:4", "quotes");
    assertThatThrownBy(() -> read(CLEAN.getBytes(StandardCharsets.ISO_8859_1)))
        .hasMessageContainingAll("sfmirror.yaml:3", "Save the file as UTF-8");
    Files.writeString(folder.resolve("objects.txt"), "Account\nOur custom objects\n");
    assertRefused(CLEAN + "objectsFile: objects.txt", "objects.txt:2", "not an API name");
  }

  @Test
  void namesOnLinesOfTheirOwnAndAClosingMarker() throws IOException {
    assertThat(read(CLEAN.replaceFirst("objects.*", "objects:\n  Account\n  Contact\n  *__c\n---")))
        .isEqualTo(read(CLEAN));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "salesforce:\n  url: acme.my.salesforce.com\n    password:hunter22",
        "salesforce: {url: acme.my.salesforce.com, username: me, password: a,hunter22}",
        "salesforce:\n  password: &x hunter22\n  url: acme.my.salesforce.com\n  username: me",
        "salesforce:\n  password: \"hunter22\n  url: acme.my.salesforce.com\n"
      })
  void aPasswordThatYamlMisreadsIsRefusedAndNotShown(String text) {
    assertThatThrownBy(() -> read(text + "\nobjects: Account"))
        .hasMessageMatching("(?s).*sfmirror.yaml:[12]:.*")
        .hasMessageNotContaining("hunter22");
  }

  @Test
  void aFileBeyondTheLimitIsRefused() {
    assertRefused(CLEAN + "#".repeat(TextFiles.LIMIT), "limit of 2 MiB");
  }

  private void assertRefused(String text, String... words) {
    assertThatThrownBy(() -> read(text)).isInstanceOf(Failure.class).hasMessageContainingAll(words);
  }
}
