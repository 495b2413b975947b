package io.sfmirror.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.FilesOnDisk;
import io.sfmirror.support.OnTrino;
import io.sfmirror.support.Result;
import io.sfmirror.support.TestDatabase.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The command remove. */
@OnTrino
class RemoveTest extends ContractTest {
  private static final String NAME = "ContentVersion";

  private Result remove(String... arguments) {
    return s.run(Stream.concat(Stream.of("remove"), Stream.of(arguments)).toArray(String[]::new));
  }

  @Test
  void allThatItListsGoesAndErasuresAndOtherObjectsStay() {
    FilesOnDisk files = new FilesOnDisk(s);
    OrgObject accounts = s.accounts();
    s.insert(accounts, 2);
    List<String> ids = files.upload(3);
    s.top.put("objects", "[Account, ContentVersion]");
    s.defaults.put("history", "true");
    s.load();
    s.run("erase", NAME, ids.get(0)).exits(Exit.OK);
    s.run("verify", "--objects", NAME).exits(Exit.OK);
    files.org.versions.update(ids.get(1), Map.of("Title", "Changed"));
    s.sync("--keep-work-tables", "--objects", NAME);
    Path theirs = s.write("my files/ContentVersion/notes.txt", "Not sfmirror's");
    remove(NAME, "--yes").fails(Exit.USAGE, "still selects", "excludeObjects");
    s.top.put("objects", "[Account]");
    List<String> before = s.db.names();

    String plan = remove(NAME).exits(Exit.OK).out().replaceAll("\\s+", " ");

    assertThat(plan)
        .contains(
            "sf_contentversion rows 2 planned",
            "sf_contentversion_versions versions 3",
            "files 2",
            "work tables",
            "sfmirror_runs",
            "add --yes");
    assertThat(s.db.names()).containsExactlyInAnyOrderElementsOf(before);
    assertThat(files.all()).hasSize(3);

    remove("contentversion", "--yes").exits(Exit.OK);

    assertThat(s.db.names()).noneMatch(name -> name.contains("contentversion"));
    assertThat(
            s.db
                .everything()
                .lines()
                .filter(line -> line.contains("sf_contentversion"))
                .map(line -> line.split(":")[0])
                .filter(table -> !table.equals("sfmirror_leases")))
        .containsOnly("sfmirror_erasures");
    assertThat(theirs.getParent().toFile().list()).containsExactly("notes.txt");
    remove(NAME, "--yes").fails(Exit.USAGE, "keeps nothing of ContentVersion");
    s.sync().changesNothing();
    s.assertMirrored(accounts);

    s.top.put("objects", "[ContentVersion]");
    s.load();
    assertThat(s.db.ids("sf_contentversion"))
        .containsExactlyInAnyOrderElementsOf(ids.subList(1, 3));
  }

  @Test
  void nothingGoesWhileAColumnOfTheUsersHasData() {
    skipOnTrino();
    s.insert(s.accounts(), 2);
    s.defaults.put("history", "true");
    s.load();
    s.top.put("objects", "[]");

    for (String table : List.of("sf_account", "sf_account_versions")) {
      s.db.execute(
          "ALTER TABLE {" + table + "} ADD [score] INT", "UPDATE {" + table + "} SET [score] = 7");

      remove("Account").fails(Exit.USAGE, table + " has data", ": score.");
      remove("Account", "--yes").fails(Exit.USAGE, table + " has data", ": score.");

      assertThat(s.db.count("{" + table + "} WHERE [score] = 7")).isEqualTo(2);
      assertThat(s.db.names()).contains("sf_account", "sf_account_versions");
      s.db.execute("UPDATE {" + table + "} SET [score] = NULL");
    }

    remove("Account", "--yes").exits(Exit.OK);
    assertThat(s.db.names()).noneMatch(name -> name.startsWith("sf_account"));
  }

  @Test
  void theColumnOfAFieldThatSalesforceHidesIsNotTakenForTheUsers() {
    skipOnTrino();
    OrgObject accounts = s.accounts("Tier__c:int");
    accounts.insert(Map.of("Name", "Acme", "Tier__c", "1"));
    s.defaults.put("history", "true");
    s.load();
    accounts.hideField("Tier__c");
    s.run("sync");
    assertThat(s.db.count("{sf_account} WHERE [tier__c] = 1")).isOne();
    s.top.put("objects", "[]");

    remove("Account", "--yes").exits(Exit.OK);

    assertThat(s.db.names()).noneMatch(name -> name.startsWith("sf_account"));
  }

  @Test
  void aTableThatWasTakenOverStays() {
    skipOnTrino();
    s.insert(s.accounts(), 2);
    s.db.createSchema();
    s.db.execute(
        "CREATE TABLE {sf_account} ([id] VARCHAR(18) PRIMARY KEY)",
        "CREATE TABLE {sf_account_versions} ([mine] INT)");
    s.load();
    s.top.put("objects", "[]");

    assertThat(remove("Account", "--yes").exits(Exit.OK).out())
        .contains("sfmirror did not create it");

    assertThat(s.db.ids("sf_account")).hasSize(2);
    assertThat(s.db.names()).contains("sf_account_versions");
    assertThat(s.db.count("{sfmirror_checkpoints}")).isZero();
  }

  @Test
  void anotherToolsTableUnderAFormerNameOfOursStaysAndLosesItsPaths() {
    skipOnTrino();
    FilesOnDisk files = new FilesOnDisk(s);
    files.upload(2);
    s.init();
    s.db.execute(
        "DROP TABLE {sf_contentversion}",
        "CREATE TABLE {sf_contentversion} ([id] VARCHAR(18) PRIMARY KEY)");
    s.load();
    files.assertHas(2);
    s.top.put("objects", "[]");

    remove(NAME, "--yes").exits(Exit.OK);

    assertThat(s.db.ids("sf_contentversion")).hasSize(2);
    files.assertHas(0);
  }

  @Test
  void anotherConfigsTableGoesOnlyIfItIsNamed() {
    skipOnTrino();
    s.overrideDialect("row.columns=10");
    s.insert(s.accounts("A__c:int", "B__c:int", "C__c:int"), 2);
    s.load();
    s.account("table: Big");
    s.load();
    remove("Account", "--table", "sf_big", "--yes").fails(Exit.USAGE, "still selects");
    s.top.put("objects", "['*']");
    remove("Account", "--yes").fails(Exit.USAGE, "still selects");
    s.top.put("excludeObjects", "[Account]");

    remove("Account", "--yes").exits(Exit.OK);
    remove("Account", "--yes").fails(Exit.USAGE, "but in sf_big", "--table");
    assertThat(s.db.names())
        .contains("sf_big", "sf_big__part2")
        .noneMatch(name -> name.startsWith("sf_account"));

    remove("Account", "--table", "sf_big", "--yes").exits(Exit.OK);
    assertThat(s.db.names()).allMatch(name -> name.startsWith("sfmirror_"));
    assertThat(s.db.count("{sfmirror_tables}")).isZero();
  }

  @Test
  void nothingGoesWhileAViewOrAMissingFolderIsInTheWay() throws IOException {
    skipOnTrino();
    FilesOnDisk files = new FilesOnDisk(s);
    files.upload(2);
    s.defaults.put("history", "true");
    s.load();
    s.top.put("objects", "[]");
    if (database.is(Kind.POSTGRESQL)) {
      s.db.execute("CREATE VIEW {mine} AS SELECT [id] FROM {sf_contentversion_versions}");
      remove(NAME, "--yes").fails(Exit.USAGE, "The view", "mine");
      s.db.execute("DROP VIEW {mine}");
    }
    Path elsewhere = Files.move(files.directory, s.folder.resolve("unmounted"));
    remove(NAME, "--yes").fails(Exit.USAGE, "is not to be found");
    Files.move(elsewhere, files.directory);
    files.assertHas(2);

    remove(NAME, "--yes").exits(Exit.OK);
    assertThat(files.directory).isEmptyDirectory();
  }
}
