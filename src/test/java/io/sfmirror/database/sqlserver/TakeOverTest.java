package io.sfmirror.database.sqlserver;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables shaped like DBAmp's and CopyStorm's, in the database's default collation. */
class TakeOverTest extends OnSqlServer {
  private static final String KEY = "[Id] NCHAR(18) NOT NULL PRIMARY KEY";
  private static final String OWNER = "005000000000001AAA";

  private OrgObject accounts;
  private List<String> ids;

  @BeforeEach
  void fillOrg() throws IOException {
    accounts =
        s.org.define(
            Describes.bare(
                "Account",
                "001",
                "Id:id",
                "IsDeleted:boolean",
                "Name:string:255",
                "OwnerId:reference",
                "SystemModstamp:datetime"));
    ids = s.insert(accounts, 20);
    ids.forEach(id -> accounts.update(id, Map.of("OwnerId", OWNER)));
    s.passHours(1);
    // The first run reads the newest rows again in any case.
    accounts.update(ids.get(19), Map.of("Name", "Newest"));
    s.target.putAll(Map.of("tablePrefix", "", "identifierCase", "preserve"));
    s.db.createSchema();
    // Babelfish has a quicker one of its own for the other tests.
    s.overrideDialect();
    s.write(
        "templates/find-index-columns.sql",
        Files.readString(Path.of("ddl-templates/sqlserver/find-index-columns.sql")));
  }

  /** With the org's rows as they are now. The stamps are ahead of UTC by some hours. */
  private void createTable(String key, String flag, String time, int hours, String more) {
    s.db.execute(
        "CREATE TABLE {Account} (%s, [IsDeleted] %s NOT NULL, [Name] NVARCHAR(255), [OwnerId] NCHAR(18) NOT NULL, [SystemModstamp] %s NOT NULL)"
            .formatted(key, flag, time));
    for (Map<String, String> row : accounts.rows()) {
      LocalDateTime stamp =
          LocalDateTime.parse(row.get("SystemModstamp").replace("Z", "")).plusHours(hours);
      s.db.execute(
          "INSERT INTO {Account} VALUES ('%s', 'false', N'%s', '%s', '%s:00')"
              .formatted(row.get("Id"), row.get("Name"), OWNER, stamp));
    }
    if (!more.isEmpty()) {
      s.db.execute(more.split("; "));
    }
    s.passHours(1);
  }

  private void assertMirrored() {
    s.db.assertEqual("Account", accounts, row -> true, "");
  }

  @Test
  void noRowIsReadAgainAndJoinsKeepWorking() {
    createTable(
        KEY,
        "BIT",
        "DATETIME2(7)",
        0,
        "CREATE TABLE {User} (" + KEY + "); INSERT INTO {User} VALUES ('" + OWNER + "')");
    accounts.update(ids.get(0), Map.of("Name", "ROW 0"));
    accounts.hardDelete(ids.get(1));
    accounts.insert(Map.of("Name", "日本, without an owner"));
    s.passHours(1);
    s.run("check").exits(Exit.OK);
    // It would read this small table whole.
    s.defaults.put("deepReconcile", "off");

    Result first = s.sync().reads(3).changes(inserted(1), updated(1), deleted(1));

    assertThat(first.warnings()).contains("Took over");
    assertThat(s.queries(accounts, "queryAll", "bulk.create"))
        .filteredOn(soql -> soql.contains("Name"))
        .singleElement()
        .asString()
        .contains("SystemModstamp >= ");
    assertMirrored();
    assertThat(s.db.type("Account", "OwnerId")).isEqualTo("nchar");
    assertThat(s.db.count("{Account} a JOIN {User} u ON u.[Id] = a.[OwnerId]")).isEqualTo(19);
    s.passHours(1);
    s.json("verify", "--deep").exits(Exit.OK);
  }

  @ParameterizedTest
  @CsvSource({
    "VARCHAR(5), DATETIME2(7), 0",
    "BIT, DATETIME, 0",
    "BIT, DATETIME2(7), -5",
    "BIT, DATETIME2(7), 9"
  })
  void textForFlagsRoundedTimesAndLocalTimesAreMended(String flag, String time, int hours) {
    createTable(KEY, flag, time, hours, "");

    s.sync();

    assertMirrored();
    assertThat(s.db.type("Account", "IsDeleted")).isEqualTo("bit");
    assertThat(s.db.count("{Account} WHERE [IsDeleted] = 'false'")).isEqualTo(20);
  }

  @Test
  void aValueThatTheColumnWouldPadWidensIt() {
    createTable(KEY, "BIT", "DATETIME2(7)", 0, "");
    accounts.update(ids.get(0), Map.of("OwnerId", "Account"));

    s.sync();

    assertMirrored();
  }

  /** sfmirror's own tables have Ids in another collation, and the versions outlive the table. */
  @Test
  void historyAndErasuresWorkOnItAndAfterItIsReplaced() {
    // Babelfish reports a conflict only if neither collation is the default.
    createTable(
        "[Id] NCHAR(18) COLLATE Latin1_General_CS_AS NOT NULL PRIMARY KEY",
        "BIT",
        "DATETIME2(7)",
        0,
        "");
    s.defaults.put("history", "true");
    s.sync();
    s.json("erase", "Account", ids.get(0)).exits(Exit.OK);
    s.passHours(1);
    s.sync("--reconcile").changesNothing();

    skipOnBabelfish("cannot change a column's collation");
    s.db.execute("DROP TABLE {Account}");
    accounts.update(ids.get(1), Map.of("Name", "Edited"));
    s.load().changes(inserted(19));

    assertThat(s.db.count("{Account_versions}")).isEqualTo(20);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "NCHAR(18) NOT NULL",
        "NCHAR(18) NULL",
        "NCHAR(36) NOT NULL PRIMARY KEY",
        "NVARCHAR(MAX)"
      })
  void aTableWithoutAFitKeyIsRefusedWithTheStatementThatMendsIt(String id) {
    createTable(
        "[Id] " + id,
        "BIT",
        "DATETIME2(7)",
        0,
        id.contains("MAX") ? "" : "CREATE UNIQUE INDEX [theirs] ON {Account} ([Id])");

    assertRefusedAndMended("cannot take over Account: Id is ");
  }

  @Test
  void aRequiredColumnThatNoFieldFillsIsRefusedWithTheStatementThatMendsIt() {
    createTable(KEY, "BIT", "DATETIME2(7)", 0, "");
    accounts.hideField("OwnerId");

    assertRefusedAndMended("no field fills OwnerId");
    accounts.insert(Map.of("Name", "New"));
    s.sync().changes(inserted(1));
  }

  private void assertRefusedAndMended(String fault) {
    String error = s.run("sync").exits(Exit.USAGE).err();
    assertThat(error).containsIgnoringCase(fault);
    assertThat(s.db.columns("Account")).as("it is left as it was").hasSize(5);
    String remedy = error.substring(error.indexOf("Run: ") + "Run: ".length());
    if (remedy.contains("NULL")) {
      skipOnBabelfish("cannot change whether a column allows nulls");
    }

    s.db.execute(remedy);

    s.sync().reads(1);
    assertMirrored();
  }
}
