package io.sfmirror.contract;

import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Deals;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The statements by which formulas follow their parents. FormulasTest has what does not depend on
 * the database.
 */
class ChangedParentsTest extends ContractTest {
  @ParameterizedTest(name = "row.columns={0}")
  @ValueSource(ints = {100, 10})
  void childrenFollowAnEditADeleteAndAHardDelete(int columns) {
    s.overrideDialect("row.columns=" + columns);
    Deals org = new Deals(s, 5, 2);
    s.load();
    org.renameAccount(0);
    org.accounts.delete(org.accountIds.get(1));
    org.accounts.hardDelete(org.accountIds.get(2));
    org.deals.update(org.deals.rows().get(0).get("Id"), Map.of("Name", "Edited"));
    org.deals.insert(Map.of("AccountId", org.accountIds.get(0)));

    s.sync();
    s.assertReadOnlyChanges(org.deals);
    s.assertMirrored(org.deals);
  }
}
