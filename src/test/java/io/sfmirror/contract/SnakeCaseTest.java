package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.RecordIds;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.TestDatabase.Kind;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code identifierCase: snake}, and taking over the tables of a tool that names them so. */
class SnakeCaseTest extends ContractTest {
  private static final String DEALS = "sf_sales_deal_c";

  private OrgObject deals;
  private String id;

  @BeforeEach
  void fillOrg() {
    deals =
        s.org.define(
            Describes.object("Sales_Deal__c", "a01", "StageName:picklist:255", "SLADate__c:date"));
    id = deals.insert(Map.of("StageName", "Won", "SLADate__c", "2026-05-01"));
    s.top.put("objects", "['*__c']");
    s.target.put("identifierCase", "snake");
  }

  @Test
  void tablesAndColumnsAreInSnakeCaseAndEverythingWorksOnThem() {
    s.defaults.put("deletes", "flag");
    String binned = deals.insert(Map.of());
    String gone = deals.insert(Map.of());
    s.load();
    assertThat(s.db.columns(DEALS))
        .containsExactly(
            "id",
            "is_deleted",
            "created_date",
            "last_modified_date",
            "system_modstamp",
            "stage_name",
            "sla_date_c",
            "_synced_at",
            "_exact",
            "_deleted_at");
    deals.update(id, Map.of("StageName", "Lost"));
    deals.delete(binned);
    deals.hardDelete(gone);
    s.passHours(1);

    s.sync().changes(updated(1), deleted(2));
    assertThat(
            s.db.column(
                "SELECT [id] FROM {"
                    + DEALS
                    + "} WHERE [is_deleted] = TRUE AND [_deleted_at] IS NOT NULL"))
        .containsExactlyInAnyOrder(binned, gone);
    deals.changeSilently(id, Map.of("StageName", "Won"));
    assertThat(s.json("verify", "--deep").exits(Exit.DIFFERENT).first().path("fields").toString())
        .isEqualTo("[\"StageName\"]");
  }

  @Test
  void aNameStaysWithTheFieldOrObjectThatHadItFirst() {
    deals.putField(Describes.field("Foo_Bar__c:string:9"));
    deals.update(id, Map.of("Foo_Bar__c", "first"));
    s.top.put("newObjects", "create");
    s.load();
    // Both newcomers would get the plain name in an empty schema.
    s.defaults.put("accept", "stale-column");
    deals.hideField("Foo_Bar__c");
    deals.putField(Describes.field("Foo__Bar__c:string:9"));
    deals.update(id, Map.of("Foo__Bar__c", "second"));
    String other = s.org.define(Describes.object("Sales__Deal__c", "a02")).insert(Map.of());
    s.passHours(1);
    s.sync();
    s.sync();

    String column =
        s.db.value(
            "SELECT [column_name] FROM {sfmirror_fields} WHERE [field_name] = 'Foo__Bar__c'");
    assertThat(column).matches("foo_bar_c_\\d+");
    assertThat(List.of(s.db.value(DEALS, "foo_bar_c", id), s.db.value(DEALS, column, id)))
        .containsExactly("first", "second");
    String table = s.json("status").object("Sales__Deal__c").path("table").asText();
    assertThat(table).matches(DEALS + "_\\d+");
    assertThat(s.db.ids(table)).containsExactly(other);
    assertThat(s.db.ids(DEALS)).containsExactly(id);
  }

  @Test
  void aChangeOfCaseIsRefusedWithTheWayForward() {
    s.insert(s.accounts(), 1);
    s.top.put("objects", "[Account, Sales_Deal__c]");
    s.target.remove("identifierCase");
    s.load();
    String before = s.db.everything();

    for (String letterCase : List.of("snake", "upper")) {
      s.target.put("identifierCase", letterCase);
      s.run("sync", "--create-missing")
          .fails(Exit.USAGE, "identifierCase has changed", "sf_sales_deal__c", "init --drop");
    }
    assertThat(s.db.everything()).isEqualTo(before);

    // This table has the same name in both cases.
    s.top.put("objects", "[Account]");
    s.target.put("identifierCase", "snake");
    s.run("sync").fails(Exit.USAGE, "identifierCase has changed", "sf_account");
    s.init("--drop");
    s.sync().changes(inserted(1));
    assertThat(s.db.columns("sf_account"))
        .contains("system_modstamp")
        .doesNotContain("systemmodstamp");
    s.target.remove("identifierCase");
    s.run("sync").fails(Exit.USAGE, "identifierCase has changed");
  }

  /** It holds the one live row, and 150 that Fivetran has marked as deleted. */
  private void createFivetranTable() {
    String time = database.is(Kind.MYSQL) ? "DATETIME(6)" : "TIMESTAMP(6)";
    String stamps = ", '2026-03-04 09:00:00'".repeat(3);
    s.db.createSchema();
    s.db.execute(
        ("CREATE TABLE {deal} ([id] VARCHAR(18) PRIMARY KEY, [is_deleted] BOOLEAN, [created_date]"
                + " %1$s, [last_modified_date] %1$s, [system_modstamp] %1$s, [stage_name]"
                + " %2$s, [sladate_c] DATE, [_fivetran_synced] %1$s)")
            .formatted(
                time,
                switch (database.kind()) {
                  case MYSQL -> "VARCHAR(765) CHARACTER SET utf8mb4";
                  case SQLSERVER -> "NVARCHAR(765)";
                  default -> "VARCHAR(765)";
                }),
        "INSERT INTO {deal} VALUES ('" + id + "', FALSE" + stamps + ", 'Won', '2026-05-01', NULL)",
        IntStream.range(0, 150)
            .mapToObj(
                i ->
                    "('"
                        + RecordIds.numbered("a01", "Zz", i)
                        + "', TRUE"
                        + stamps
                        + ", 'Old', NULL, NULL)")
            .collect(joining(", ", "INSERT INTO {deal} VALUES ", "")));
    s.target.put("tablePrefix", "");
    s.top.put("objects", "[{name: Sales_Deal__c, table: deal}]");
    s.defaults.put("deletes", "flag");
    s.passHours(1);
    // The first run reads the newest rows again in any case.
    deals.insert(Map.of("StageName", "New"));
    s.passHours(1);
  }

  @Test
  void aFivetranTableIsTakenOverWithoutAReload() {
    createFivetranTable();
    List<String> theirs = s.db.columns("deal");
    s.defaults.remove("deletes");
    assertThat(s.run("check").out())
        .contains("150 rows that the other tool marked as deleted", "'deletes: flag'");
    s.defaults.put("deletes", "flag");
    // It would read this small table whole.
    s.defaults.put("deepReconcile", "off");

    Result run = s.sync().changes(inserted(1), deleted(150));

    assertThat(run.warnings())
        .contains("Took over deal")
        .doesNotContain("Added", "snake", "not updated");
    assertThat(s.queries(deals, "queryAll", "bulk.create"))
        .filteredOn(soql -> soql.contains("StageName"))
        .isNotEmpty()
        .allMatch(soql -> soql.matches(".*( >= |Id IN ).*"));
    assertThat(s.db.columns("deal"))
        .filteredOn(column -> !theirs.contains(column))
        .containsExactly("_synced_at", "_exact", "_deleted_at");
    assertThat(s.db.count("{deal} WHERE [stage_name] = 'Old'")).isEqualTo(150);
    deals.update(id, Map.of("SLADate__c", "2026-06-01"));
    s.passHours(1);
    assertThat(s.sync().changes(updated(1)).warnings()).isEqualTo("[]");
    assertThat(s.db.value("deal", "sladate_c", id)).isEqualTo("2026-06-01");
  }

  @Test
  void underTheDefaultCaseItsColumnsAreNamedAndSnakeCaseMendsThem() {
    createFivetranTable();
    s.db.execute("DELETE FROM {deal} WHERE [is_deleted] = TRUE");
    s.target.remove("identifierCase");
    assertThat(s.run("check").exits(Exit.OK).out())
        .contains("stage_name, sladate_c", "'identifierCase: snake'");
    s.json("sync")
        .exits(Exit.PARTIAL)
        .hasProblem("stale-column", "stage_name, sladate_c", "'identifierCase: snake'");
    deals.update(id, Map.of("StageName", "Lost"));
    s.passHours(1);
    s.syncFinding("stale-column");
    assertThat(s.db.value("deal", "stage_name", id)).isEqualTo("Won");

    s.target.put("identifierCase", "snake");
    s.passHours(1);
    s.json("sync").exits(Exit.PARTIAL).hasProblem("stale-column", "stagename", "Drop those");
    assertThat(s.db.column("SELECT [stage_name] FROM {deal}"))
        .containsExactlyInAnyOrder("Lost", "New");
    s.accept("Sales_Deal__c", "stale-column");
    s.json("verify", "--deep").exits(Exit.OK);
  }
}
