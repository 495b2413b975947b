package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.OnTrino;
import io.sfmirror.support.Scenario;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@OnTrino
class DeletesTest extends ContractTest {
  private OrgObject accounts;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts("Amount:currency", "Due:date");
    ids =
        IntStream.range(0, 6)
            .mapToObj(i -> accounts.insert(Map.of("Name", "Row " + i, "Amount", "" + (i + 1))))
            .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"remove", "flag", "ignore"})
  void everyKindOfDeleteFollowsTheMode(String mode) {
    s.defaults.put("deletes", mode);
    s.account("where: Amount > 0");
    s.load();
    accounts.delete(ids.get(0));
    accounts.hardDelete(ids.get(1));
    accounts.update(ids.get(2), Map.of("Amount", "0"));
    accounts.setVisible(ids.get(3), false);
    boolean ignore = mode.equals("ignore");
    s.sync().changes(deleted(ignore ? 0 : 3));
    s.passDays(1);
    s.sync().changes(deleted(ignore ? 0 : 1));
    s.sync("--full").changesNothing();
    assertThat(s.db.count("{sf_account}")).isEqualTo(mode.equals("remove") ? 2 : 6);
    assertThat(s.db.count("{sf_account} WHERE [isdeleted] = TRUE"))
        .isEqualTo(mode.equals("flag") ? 4 : 0);
    if (!ignore) {
      s.assertMirrored(accounts, row -> !row.get("Amount").equals("0"));
    }

    accounts.undelete(ids.get(0));
    accounts.update(ids.get(2), Map.of("Amount", "3"));
    accounts.setVisible(ids.get(3), true);
    s.passDays(1);
    s.sync();
    if (!ignore) {
      s.assertMirrored(accounts);
    }
  }

  @Test
  void aRowThatTheLogListsButThatExistsIsKept() {
    skipOnTrino();
    s.load();
    accounts.delete(ids.get(0));
    accounts.changeSilently(
        ids.get(0),
        Map.of("IsDeleted", "false", "SystemModstamp", OrgObject.stamp(Scenario.START)));
    s.sync().reads(0).changesNothing();
    assertThat(s.sent("queryAll"))
        .singleElement()
        .matches(request -> request.soql().contains(ids.get(0).substring(0, 15)));
    assertThat(s.db.ids("sf_account")).hasSize(6);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aGapInTheLogIsReconciledAtOnce(boolean purged) {
    skipOnTrino();
    s.defaults.put("reconcile", "off");
    s.load();
    accounts.hardDelete(ids.get(0));
    if (purged) {
      accounts.purgeDeleteLog();
    } else {
      s.passDays(40);
    }
    s.sync().changes(deleted(1));
    s.assertMirrored(accounts);
  }

  @Test
  void anObjectWithoutALogWaitsForTheReconcile() {
    skipOnTrino();
    OrgObject shares = s.sharesWithoutDeleteLog();
    List<String> shareIds = s.insert(shares, 3);
    s.top.put("objects", "[{name: AccountShare, reconcile: 6h}]");
    s.load();
    shares.hardDelete(shareIds.get(0));
    s.sync().changesNothing();
    s.passHours(5);
    s.sync().reads(0).changes(deleted(1));
    s.assertMirrored(shares);
  }

  @Test
  void aRelativeDateInTheFilterWaitsForTheReconcile() {
    skipOnTrino();
    accounts.update(ids.get(0), Map.of("Due", "2026-03-04"));
    accounts.update(ids.get(1), Map.of("Due", "2026-03-05"));
    s.account("where: Due = TODAY");
    s.load();
    assertThat(s.db.ids("sf_account")).containsExactly(ids.get(0));
    s.passDays(1);
    s.sync().changes(inserted(1), deleted(1));
    assertThat(s.db.ids("sf_account")).containsExactly(ids.get(1));
  }

  @Test
  void aChangedFilterTakesEffectOnOldRows() {
    s.insert(accounts, 200);
    s.load();
    s.account("where: Amount = 1 OR Amount = 2");
    s.sync("--allow-mass-delete").changes(deleted(204));
    s.account("where: Amount > 1");
    s.sync("--allow-mass-delete").changes(inserted(4), deleted(1));
    s.assertMirrored(accounts, row -> Integer.parseInt(row.getOrDefault("Amount", "0")) > 1);
  }

  @Test
  void rowsThatVanishWithoutATraceAreKeptUntilAllowed() {
    skipOnTrino();
    List<String> many = s.insert(accounts, 100);
    s.load();
    many.forEach(id -> accounts.setVisible(id, false));
    accounts.update(ids.get(0), Map.of("Name", "Edited"));
    s.run("sync", "--full").fails(Exit.PARTIAL, "100 of 106", "permission", "--allow-mass-delete");
    assertThat(s.db.value("sf_account", "name", ids.get(0))).isEqualTo("Edited");
    s.passDays(1);
    s.run("sync").fails(Exit.PARTIAL, "--allow-mass-delete");
    assertThat(s.db.count("{sf_account}")).isEqualTo(106);
    s.sync("--allow-mass-delete").changes(deleted(100));
    s.assertMirrored(accounts);
  }

  @Test
  void recordedMassDeletesNeedNoPermission() {
    List<String> many = s.insert(accounts, 1200);
    s.load();
    many.subList(0, 1100).forEach(accounts::hardDelete);
    s.load().changes(deleted(1100));
    many.subList(1100, 1150).forEach(accounts::hardDelete);
    many.subList(1150, 1200).forEach(accounts::delete);
    s.sync("--full").changes(deleted(100));
    s.assertMirrored(accounts);
  }

  @Test
  void aChangedModeAppliesToEarlierDeletes() {
    s.defaults.put("deletes", "ignore");
    s.load();
    accounts.hardDelete(ids.get(0));
    s.load();
    s.defaults.put("deletes", "flag");
    s.sync().changes(deleted(1));
    assertThat(s.db.value("sf_account", "_deleted_at", ids.get(0))).isNotNull();
    s.defaults.put("deletes", "remove");
    s.sync().changes(deleted(1));
    s.assertMirrored(accounts);
  }
}
