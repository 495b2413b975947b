package io.sfmirror.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.JobTest;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MoveInTest extends JobTest {
  MoveInTest() {
    super("move-in");
  }

  @Test
  void queriesOfFivetransTablesStayRightAndItsHistoryGoesOn() {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 4);
    OrgObject deals = s.org.define(Describes.object("Opportunity", "006", "StageName:picklist:40"));
    String deal = deals.insert(Map.of("StageName", "Won"));
    String columns =
        "id varchar(18), is_deleted boolean, created_date timestamptz, last_modified_date"
            + " timestamptz, system_modstamp timestamptz, _fivetran_synced timestamptz";
    String start =
        "('%s', false" + ", '2026-03-04 09:00Z'".repeat(3) + ", '2026-02-01 00:00Z', '%s', %s)";
    s.db.createSchema();
    s.db.execute(
        "CREATE TABLE {account} ("
            + columns
            + ", name varchar(765), _fivetran_deleted boolean, PRIMARY KEY (id))",
        "CREATE TABLE {opportunity} ("
            + columns
            + ", stage_name varchar(120), _fivetran_start timestamptz, _fivetran_end timestamptz,"
            + " PRIMARY KEY (id, _fivetran_start))",
        "INSERT INTO {opportunity} VALUES "
            + String.join(
                ", ",
                start.formatted(deal, "New", "'2026-01-01 00:00Z', '2026-02-09 23:59:59.999Z'"),
                start.formatted(deal, "Offer", "'2026-02-10 00:00Z', '2026-03-04 08:59:59.999Z'"),
                start.formatted(deal, "Won", "'2026-03-04 09:00Z', '9999-12-31 23:59:59.999Z'")));
    IntStream.range(0, 4)
        .forEach(
            i ->
                s.db.execute(
                    "INSERT INTO {account} VALUES "
                        + start.formatted(ids.get(i), "Row " + i, false)));
    s.passHours(1);

    page.config("tablePrefix");
    assertThat(page.run("sfmirror check").exits(Exit.USAGE).out()).contains("import-history");
    page.sql("RENAME");
    page.run("sfmirror check").exits(Exit.OK);
    page.run("sfmirror sync").exits(Exit.OK);
    page.run("verify").exits(Exit.OK);
    page.shows("Imported", page.run("import-history").exits(Exit.OK).out());
    page.sql("CREATE VIEW");

    IntStream.range(0, 5).forEach(i -> accounts.insert(Map.of("Name", "New " + i)));
    ids.subList(0, 3).forEach(accounts::delete);
    deals.update(deal, Map.of("StageName", "Paid"));
    s.passHours(1);
    page.run("sfmirror sync").exits(Exit.OK);
    assertThat(page.sql("WHERE NOT _fivetran_deleted"))
        .containsExactly("New 0", "New 1", "New 2", "New 3", "New 4", "Row 3");
    assertThat(
            page.execute(
                "SELECT stage_name FROM opportunity_fivetran WHERE '2026-02-10 00:00Z' BETWEEN"
                    + " _fivetran_start AND _fivetran_end OR _fivetran_active ORDER BY"
                    + " _fivetran_start"))
        .containsExactly("Offer", "Paid");
  }
}
