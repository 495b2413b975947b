package io.sfmirror.salesforce;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.Requests.every;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.SampleOrg;
import io.sfmirror.support.Result;
import io.sfmirror.support.ScenarioTest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Which API is used, and how many calls it takes. */
class ApiUseTest extends ScenarioTest {
  @Test
  void anIdleRunTakesThreeCallsAndOneForEveryFiveObjects() {
    SampleOrg sample = new SampleOrg(s.org, 100, 2);
    s.top.put("objects", "'*'");
    s.defaults.put("largeExtract", "1");
    s.defaults.put("api", "soap");
    s.load();
    long before = s.simulator.requests();
    Result idle = s.sync("--keep-work-tables");
    assertThat(s.simulator.requests() - before)
        .as("requests, the login included")
        .isEqualTo(24)
        .isEqualTo(idle.json().path("apiCalls").asLong() + 1);
    assertThat(idle.json().findValuesAsText("extracted"))
        .hasSize(sample.objectNames().size())
        .containsOnly("0");
    assertThat(s.db.names()).isNotEmpty().noneMatch(name -> name.startsWith("sfw_"));
  }

  @Test
  void aMassUpdateIsReadNoMoreOnceItHasLeftTheLookBack() {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 50);
    s.load();
    ids.forEach(id -> accounts.update(id, Map.of("Name", "Mass update")));
    s.passMinutes(11);
    s.sync().reads(50);
    s.sync().reads(0);
    assertThat(s.sent("queryAll")).isEmpty();
  }

  @Test
  void autoTakesBulkForLargeExtractsAndFallsBackWhenItsQuotaIsSpent() {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 30);
    s.defaults.put("largeExtract", "20");
    s.load();
    assertThat(s.sent("bulk.results"))
        .isNotEmpty()
        .allMatch(
            request ->
                request.headers().get("accept-encoding").equals("gzip")
                    && request.parameters().containsKey("maxRecords"));
    assertThat(s.sent("queryAll")).isEmpty();

    accounts.update(ids.get(0), Map.of("Name", "One edit"));
    s.load().changes(updated(1));
    assertThat(s.sent("bulk.create")).isEmpty();

    ids.forEach(id -> accounts.update(id, Map.of("Name", "Mass update")));
    s.org.limitBulkJobs(0);
    assertThat(s.sync().changes(updated(30)).warnings())
        .contains("Read over SOAP", "Max bulk v2 query jobs");
    s.assertMirrored(accounts);
  }

  @Test
  void theLargestObjectGoesFirst() {
    s.insert(s.accounts(), 1);
    s.insert(s.org.define(Describes.object("Contact", "003", "Name:string:20")), 5);
    s.top.putAll(Map.of("objects", "[Account, Contact]", "parallelism", "1"));
    s.load();
    assertThat(s.sent("queryAll"))
        .map(request -> request.soql().replaceAll(".*FROM (\\w+).*", "$1"))
        .containsExactly("Contact", "Account");
  }

  @Test
  void anOrgWithoutCompositeIsAskedObjectByObject() {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 3);
    s.refuse(every("composite"), "NOT_FOUND", "The requested resource does not exist");
    s.load();
    accounts.hardDelete(ids.get(0));
    accounts.update(ids.get(1), Map.of("Name", "Edited"));
    s.sync().changes(updated(1), deleted(1));
  }
}
