package io.sfmirror.database.trino;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.support.Exit;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Trino cannot do is named by check, and stops a sync before it has written anything. */
class TrinoRefusalsTest extends TrinoScenarioTest {
  @BeforeEach
  void fillOrg() {
    s.insert(s.accounts(), 1);
  }

  private void useCatalog(String catalog) {
    s.target.put("url", database().url().replace("/lake", catalog));
  }

  private void assertRefused(String... words) {
    assertThat(s.run("check").exits(Exit.USAGE).out()).contains(words);
    s.run("sync", "--create-missing").fails(Exit.USAGE, words);
    assertThat(s.db.names()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "/memory, uses the memory connector",
    "/lakes, has no catalog lakes",
    "'', names no catalog"
  })
  void aCatalogThatCannotMerge(String catalog, String words) {
    useCatalog(catalog);
    assertRefused(words);
  }

  @Test
  void settingsThatIcebergHasNothingFor() {
    s.target.put("identifierCase", "preserve");
    s.account("indexes: [Name]");
    assertRefused("identifierCase cannot be preserve", "'indexes' cannot be used", "Account");
  }

  @Test
  void splittingAWideObject() {
    s.overrideDialect("row.columns=100");
    assertRefused("row.columns");
  }

  @Test
  void aSourceThatWouldHideAKilledRunsQueries() {
    s.target.put("url", database().url() + "&source=mine");
    assertRefused("'source'", "applicationNamePrefix");
  }

  @Test
  void checkTriesTheCatalogAndTheStagingAndLeavesNothing() throws IOException {
    assertThat(s.run("check").exits(Exit.OK).out()).contains("run check again");
    s.write("a-file", "");
    s.target.put("staging", "a-file/staging");
    assertThat(s.run("check").exits(Exit.DATABASE).out()).contains("Rows cannot be staged");
    s.db.createSchema();
    s.db.execute("CREATE TABLE {sfmirror_check_1700000000_0123abcd} ([id] VARCHAR)");
    s.target.put("staging", "staging");

    useCatalog("/read_only");
    assertThat(s.run("check").exits(Exit.DATABASE).out()).contains("refused access");
    useCatalog("/no_add_files");
    assertThat(s.run("check").exits(Exit.DATABASE).out())
        .contains("iceberg.add-files-procedure.enabled");
    useCatalog("/lake");
    s.target.put("stagingInTrino", "local://" + folder.resolve("elsewhere"));
    assertThat(s.run("check").exits(Exit.DATABASE).out())
        .contains("elsewhere", "target.stagingInTrino");
    s.target.put("stagingInTrino", "local://" + folder.resolve("staging"));
    assertThat(s.run("check").exits(Exit.OK).out()).contains("the user can lock, create, load");

    assertThat(s.db.names()).as("nor the table of a check that was killed").isEmpty();
    assertThat(stagedFiles()).isEmpty();
  }

  @Test
  void anOldReleaseIsRefusedAndOneWithAKnownFaultIsNamedByCheck() throws IOException {
    try (RenumberedTrino old = new RenumberedTrino(database().url(), 468)) {
      s.target.put("url", old.url());
      assertRefused("Trino 468", "469 or later");
    }
    try (RenumberedTrino faulty = new RenumberedTrino(database().url(), 477)) {
      s.target.put("url", faulty.url());
      assertThat(s.run("check").exits(Exit.OK).out()).contains("Trino 477 can write rows twice");
    }
  }
}
