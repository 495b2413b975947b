package io.sfmirror.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.DatabaseUser;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.TestDatabase;
import io.sfmirror.support.TestDatabase.Kind;
import io.sfmirror.support.TestDatabases;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** check and objects. */
class CheckTest extends ScenarioTest {
  private OrgObject accounts;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts();
    s.insert(accounts, 7);
  }

  private void withdrawViewAllData() {
    s.org.permit("PermissionsViewAllData", false);
  }

  @Test
  void reportsEveryProblemAtOnce() {
    withdrawViewAllData();
    s.top.putAll(
        Map.of("objects", "[Acount, {name: Account, fields: [Nam]}]", "parallelism", "many"));
    s.target.put("url", "jdbc:postgresql://127.0.0.1:" + Scenario.closedPort() + "/crm");
    assertThat(s.run("check").exits(Exit.USAGE).out())
        .contains(
            "parallelism cannot be 'many'",
            "Cannot reach the database",
            "Did you mean Account?",
            "Did you mean Name?",
            "lacks View All Data");
    s.salesforce.put("clientSecret", "wrong");
    s.top.remove("parallelism");
    assertThat(s.json("check").exits(Exit.SALESFORCE).json().path("error").asText())
        .contains("Cannot reach the database", "consumer secret");
  }

  @Test
  void anSqlErrorWhileCheckingATableIsTheDatabasesProblem() {
    accounts.putField(Describes.field("Code__c:int"));
    s.load();
    accounts.putField(Describes.field("Code__c:string:9"));
    s.overrideDialect();
    s.write("templates/find-blocking-indexes.sql", "SELECT no_such_column");
    assertThat(s.run("check").exits(Exit.DATABASE).out()).contains("no_such_column");
  }

  @Test
  void changesNothingAndItsEstimateIsWhatRunsThenSpend() {
    assertThat(s.run("check").exits(Exit.OK).out())
        .contains("init --if-not-exists")
        .doesNotContain("View All Data");
    assertThat(folder.resolve("salesforce.duckdb")).doesNotExist();
    s.load();
    List<String> tables = s.db.names();
    long estimate =
        s.json("check", "--every", "4h").exits(Exit.OK).json().at("/dailyApiCalls/idle").asLong();
    assertThat(s.db.names()).containsExactlyInAnyOrderElementsOf(tables);
    long before = s.org.apiCalls();
    for (int run = 0; run < 6; run++) {
      s.passHours(4);
      s.sync();
    }
    assertThat(s.org.apiCalls() - before).isEqualTo(estimate);
    s.org.limitApiCalls(0, 5000);
    assertThat(s.run("check", "--every", "1m").exits(Exit.OK).out()).contains("Sync less often");
  }

  @Test
  void aMisspeltExclusionGetsAWarning() {
    s.top.putAll(Map.of("objects", "'*'", "excludeObjects", "[Acount]"));
    s.defaults.put("excludeFields", "Nam");
    assertThat(List.of(s.run("check").out(), s.init().err()))
        .allSatisfy(
            text -> assertThat(text).contains("Did you mean Account?", "Did you mean Name?"));
  }

  @Test
  void aTableThatHoldsAnotherObjectIsAProblem() {
    s.load();
    s.org.define(Describes.object("Contact", "003"));
    s.top.put("objects", "[{name: Contact, table: account}]");
    assertThat(s.run("check").exits(Exit.USAGE).out()).contains("holds Account rows");
  }

  static Stream<TestDatabase> servers() {
    return TestDatabases.servers();
  }

  @ParameterizedTest
  @MethodSource("servers")
  void aMissingPrivilegeIsExitFourAndTheDocumentedOnesSuffice(TestDatabase database)
      throws IOException {
    try (Scenario on = new Scenario(database, folder)) {
      OrgObject object = on.accounts();
      on.insert(object, 2);
      boolean mysql = database.is(Kind.MYSQL);
      on.db.createSchema();
      try (DatabaseUser user = new DatabaseUser(on, database)) {
        user.grant(mysql ? "SELECT" : "USAGE");
        assertThat(on.run("check").exits(Exit.DATABASE).out())
            .contains("refused access", "privileges");
        on.run("init").fails(Exit.DATABASE, "refused access");
        user.grant(
            mysql ? "INSERT, UPDATE, DELETE, CREATE, ALTER, DROP, INDEX, CREATE VIEW" : "CREATE");
        on.run("check").exits(Exit.OK);
        on.load();
        on.assertMirrored(object);
      }
    }
  }

  @Test
  void objectsSaysHowEachWouldBeFollowedOrWhyNot() {
    s.org.define(
        Describes.bare("AccountHistory", "017", "Id:id", "CreatedDate:datetime")
            .put("replicateable", false));
    s.org.define(Describes.bare("Tab", "a01", "Id:id"));
    s.org.define(Describes.object("Vote", "a02")).with(OrgObject.Quirk.NEEDS_FILTER);
    Result result = s.json("objects").exits(Exit.OK);
    assertThat(result.object("Account").toString().replace('"', '\''))
        .isEqualTo(
            "{'name':'Account','selected':true,'rows':7,'changes':'SystemModstamp','deletes':'delete"
                + " log','reason':null,'warning':null}");
    assertThat(result.object("AccountHistory").toString())
        .contains("false", "CreatedDate", "reconcile");
    assertThat(result.object("Tab").path("changes").asText()).isEqualTo("whole read");
    assertThat(result.object("Vote").path("reason").asText()).contains("reified column");
    s.top.remove("objects");
    assertThat(s.run("objects", "--objects", "acc*").exits(Exit.OK).out())
        .contains("AccountHistory")
        .doesNotContain("Vote");
  }

  @Test
  void itCountsTheCallsThatTheSlicesThenTake() {
    OrgObject large = s.org.define(Describes.object("Large__c", "a09", "Name:string:80"));
    s.insert(large, 2100);
    s.top.put("objects", "[{name: Large__c, deepReconcile: 2d}]");
    s.load();
    long estimate =
        s.json("check", "--every", "1d").json().at("/dailyApiCalls/deepReconcile").asLong();

    // A day after the load.
    s.passHours(23);
    long withSlice = s.sync().json().path("apiCalls").asLong();

    s.top.put("objects", "[{name: Large__c, deepReconcile: 'off'}]");
    s.passDays(1);
    long without = s.sync().json().path("apiCalls").asLong();

    assertThat(estimate).isPositive().isEqualTo(withSlice - without);
  }

  @Test
  void viewAllProfilesIsAskedForWhereProfileIsReplicated() {
    s.insert(s.org.define(Describes.object("Profile", "00e", "Name:string:255")), 3);
    s.top.put("objects", "[Profile]");
    assertThat(s.run("check").exits(Exit.OK).out()).doesNotContain("View All Profiles");

    s.org.permit("PermissionsViewAllProfiles", false);

    assertThat(s.run("check").exits(Exit.OK).out()).contains("View All Profiles");
    s.load().reads(1);
    s.top.put("objects", "[Account]");
    assertThat(s.run("check").exits(Exit.OK).out()).doesNotContain("View All Profiles");
  }
}
