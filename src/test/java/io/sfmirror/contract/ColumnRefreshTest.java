package io.sfmirror.contract;

import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.TestDatabase;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * A read of some columns alone updates rows. It never inserts one, as that row would be half empty.
 */
class ColumnRefreshTest extends ContractTest {
  private OrgObject accounts;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts("Code__c:string:10");
    accounts.putField(Describes.field("Score__c:int").put("calculated", true));
    ids = List.of(accounts.insert(Map.of("Code__c", "a")), accounts.insert(Map.of("Code__c", "b")));
  }

  private void loadAndChangeTheFormula() {
    s.load();
    ids.forEach(id -> accounts.changeSilently(id, Map.of("Score__c", "7")));
  }

  @Test
  void aRowThatIsTakenOutOfTheTableMeanwhileStaysOut() {
    s.defaults.put("watermark", "last-run");
    loadAndChangeTheFormula();

    s.whenLogged(
        "SQL: (UPDATE |(MERGE|INSERT) INTO \\S*sf_account)",
        () -> s.db.execute("DELETE FROM {sf_account} WHERE [id] = '" + ids.get(0) + "'"));

    s.sync("--refresh-formulas", "--verbose");

    assertThat(s.db.rows("SELECT [id], [code__c], [score__c] FROM {sf_account}"))
        .containsExactly(List.of(ids.get(1), "b", "7"));
  }

  @Test
  void aTableThatHasLostItsKeyGetsNoSecondRows() {
    loadAndChangeTheFormula();
    dropKey("sf_account");

    s.sync("--refresh-formulas").changes(updated(2));
    s.assertMirrored(accounts);
  }

  @Test
  void aPartThatHasLostItsKeyGetsNoSecondRows() {
    skipOnBabelfish("cannot drop a table under a view");
    s.overrideDialect("row.columns=10");
    s.load();
    dropKey("sf_account__part2");
    accounts.update(ids.get(0), Map.of("Code__c", "edited"));

    s.run("sync").fails(Exit.USAGE, "sf_account__part2", "primary key");
    assertThat(s.db.count("{sf_account__part2}")).isEqualTo(2);
  }

  @Test
  void aRowThatAPartLacksIsNotBegunWithTheFormulaAlone() {
    s.overrideDialect("row.columns=10");
    loadAndChangeTheFormula();
    s.db.execute("DELETE FROM {sf_account__part2} WHERE [id] = '" + ids.get(0) + "'");

    s.sync("--refresh-formulas");
    s.passDays(1);
    s.sync();
    s.assertMirrored(accounts);
  }

  /** DuckDB cannot drop a key, so the table is swapped for a copy. */
  private void dropKey(String table) {
    s.db.execute(
        "CREATE TABLE {copy} AS SELECT * FROM {" + table + "}",
        "DROP TABLE {" + table + "}" + (database.is(TestDatabase.Kind.MYSQL) ? "" : " CASCADE"),
        "CREATE TABLE {" + table + "} AS SELECT * FROM {copy}");
  }
}
