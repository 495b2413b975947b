package io.sfmirror.support;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.OrgObject.Quirk;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Deals under accounts under users, with a formula that shows each deal's account. */
public final class Deals {
  public final OrgObject users;
  public final OrgObject accounts;
  public final OrgObject deals;
  public final List<String> userIds;
  public final List<String> accountIds;

  /** Only the deals are replicated. The first account alone belongs to the first user. */
  public Deals(Scenario s, int accountCount, int dealsEach) {
    users = s.org.define(Describes.object("User", "005", "Name:string:80"));
    userIds = s.insert(users, 2);
    accounts = s.accounts();
    accounts.putField(Describes.lookup("OwnerId", "User"));
    accountIds =
        IntStream.range(0, accountCount)
            .mapToObj(
                i ->
                    accounts.insert(
                        Map.of("Name", "Account " + i, "OwnerId", userIds.get(Math.min(i, 1)))))
            .toList();
    deals =
        s.org.define(
            Describes.object("Opportunity", "006", "Name:string:80", "AccountId:reference"));
    deals.with(Quirk.SILENTLY_CLEARED_LOOKUPS).putFormula("Customer__c", "Account.Name");
    for (String account : accountIds) {
      IntStream.range(0, dealsEach).forEach(i -> deals.insert(Map.of("AccountId", account)));
    }
    s.top.put("objects", "[Opportunity]");
  }

  public void renameAccount(int index) {
    accounts.update(accountIds.get(index), Map.of("Name", "Renamed"));
  }

  public void renameFirstUser() {
    users.update(userIds.get(0), Map.of("Name", "Renamed"));
  }
}
