package io.sfmirror.sync;

import static io.sfmirror.support.Count.deleted;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ScenarioTest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An OpportunityLineItem that is deleted by itself leaves no trace in Salesforce. */
class UnloggedDeletesTest extends ScenarioTest {
  private static final String TABLE = "sf_opportunitylineitem";

  private OrgObject items;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    items = s.org.define(Describes.object("OpportunityLineItem", "00k", "Name:string:80"));
    ids = s.insert(items, 30);
    s.passHours(1);
    // The stored watermark then lies past all the others.
    s.insert(items, 1);
    s.top.put("objects", "[OpportunityLineItem]");
    s.defaults.putAll(Map.of("watermark", "stored", "formulaRefresh", "off"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"stored", "last-run"})
  void theTablesOwnIdsAreCheckedDailyAndNoRowComesBack(String strategy) {
    s.defaults.put("watermark", strategy);
    s.load();
    s.db.execute("DELETE FROM {" + TABLE + "} WHERE [id] = '" + ids.get(0) + "'");
    items.delete(ids.get(1));
    s.sync().changesNothing();

    s.passDays(1);
    s.sync().changes(deleted(1));

    s.assertReadOnlyChanges(items);
    assertThat(s.db.ids(TABLE)).hasSize(29).doesNotContain(ids.get(0), ids.get(1));
    s.sync();
    assertThat(s.queries(items, "queryAll")).noneMatch(soql -> soql.contains("Id IN"));
  }

  @Test
  void halfOfASmallTableIsFlaggedRangeByRange() {
    s.defaults.putAll(Map.of("deletes", "flag", "upkeepRows", "7", "massDelete", "allow"));
    s.load();
    ids.subList(10, 25).forEach(items::delete);
    s.passDays(1);

    s.sync().changes(deleted(15));

    s.assertMirrored(items);
  }

  @ParameterizedTest
  @ValueSource(strings = {"target-max", "stored"})
  void rowsThatTheUserNoLongerSeesAreHeld(String strategy) {
    s.defaults.put("watermark", strategy);
    s.load();
    ids.subList(10, 25).forEach(id -> items.setVisible(id, false));
    s.passDays(1);

    s.syncFinding("mass-delete");

    assertThat(s.db.ids(TABLE)).hasSize(31);
  }

  @Test
  void nothingIsCheckedWhereDeletesAreIgnoredOrAllLogged() {
    s.insert(s.accounts(), 2);
    s.top.put("objects", "[Account, {name: OpportunityLineItem, deletes: ignore}]");
    s.load();
    items.delete(ids.get(1));
    s.passDays(1);

    s.sync();

    assertThat(s.sent("queryAll")).isNotEmpty().allMatch(query -> query.soql().contains(" >= "));
    assertThat(s.db.ids(TABLE)).hasSize(31);
  }
}
