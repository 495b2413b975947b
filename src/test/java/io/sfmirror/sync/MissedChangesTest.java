package io.sfmirror.sync;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.Org;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Request;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Recorded;
import io.sfmirror.support.ScenarioTest;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes that a plain window and delete log do not show. */
class MissedChangesTest extends ScenarioTest {
  @ParameterizedTest(name = "first load {0}, new org {1}")
  @CsvSource({"false, false", "true, false", "true, true"})
  void aTransactionThatIsOpenForHoursIsWaitedFor(boolean duringFirstLoad, boolean newOrg) {
    if (newOrg) {
      s.org.enableReplicationNow();
    }
    OrgObject accounts = s.accounts();
    s.insert(accounts, 1);
    s.defaults.put("reconcile", "off");
    if (!duringFirstLoad) {
      s.load();
    }
    s.passMinutes(20);
    Org.Transaction slow = s.org.begin();
    for (int run = 0; run < 3; run++) {
      s.load();
    }
    slow.commit(() -> s.insert(accounts, 1));

    s.sync().changes(inserted(1));
    s.assertReadOnlyChanges(accounts);
    s.passHours(1);
    s.sync().reads(0);
  }

  @Test
  void anObjectThatSeldomChangesIsAskedFromTheLastSettledTime() {
    s.insert(s.accounts(), 1);
    s.org.define(Describes.object("Organization", "00D"));
    s.load();
    s.sync();
    assertThat(s.sent("getUpdated"))
        .singleElement()
        .extracting(Request::body, STRING)
        .contains("Organization", "2026-03-04T09:50:00");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 72})
  void aNewOrgsDeleteLogIsUsedAsFarAsItGoes(int hoursOld) {
    s.org.enableReplicationNow();
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 200);
    s.sync("--create-missing");
    // Also in the org's very first minute.
    ids.subList(0, 185).forEach(accounts::hardDelete);
    s.passHours(hoursOld);
    ids.subList(185, 190).forEach(accounts::hardDelete);

    s.sync("--full").changes(deleted(190));
    assertThat(s.sent("getDeleted")).hasSizeLessThan(20);
    s.assertMirrored(accounts);
  }

  @Test
  void lostAccessInANewOrgStillTripsTheGuard() {
    s.org.enableReplicationNow();
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 200);
    s.load();
    ids.subList(0, 190).forEach(id -> accounts.setVisible(id, false));
    s.passDays(3);
    s.run("sync").fails(Exit.PARTIAL, "have vanished");
  }

  @ParameterizedTest(name = "the user may edit: {0}")
  @ValueSource(booleans = {true, false})
  void aStandardFieldThatShowsAParentsValueJoinsTheRefresh(boolean mayEdit) {
    OrgObject contacts = s.org.define(Describes.object("Contact", "003", "Email:email:80"));
    OrgObject cases = s.org.define(Describes.object("Case", "500"));
    Stream.of("ContactId:reference", "Subject:string:80")
        .map(mayEdit ? Describes::field : Describes::readOnlyField)
        .forEach(cases::putField);
    cases.putFieldOfParent("ContactEmail", "Contact.Email");
    String contact = contacts.insert(Map.of("Email", "old@example.com"));
    cases.insert(Map.of("ContactId", contact));
    s.top.put("objects", "Case");
    // It would read this small table whole.
    s.defaults.put("deepReconcile", "off");
    s.load();
    contacts.update(contact, Map.of("Email", "new@example.com"));
    s.passDays(1);

    s.sync().changes(updated(1));
    assertThat(s.queries(cases, "queryAll")).singleElement(STRING).doesNotContain("Subject");
    s.assertMirrored(cases);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Case                   | IsClosed ClosedDate ContactPhone ContactMobile ContactEmail ContactFax
          PricebookEntry         | Name ProductCode IsArchived
          OpportunityContactRole | ''
          CustomObjectDetail__c  | ''
          vlocity_cmt__OmniScript__c | vlocity_cmt__DataRaptorBundleName__c
          """)
  void suchFieldsAreFoundInRecordedDescribes(String object, String fields) {
    OrgObject recorded = s.org.define(Recorded.json("describe/" + object + ".json"));
    recorded.insert(Map.of());
    s.top.put("objects", recorded.name());
    s.load();
    s.sync("--refresh-formulas");

    assertThat(
            String.join("", s.queries(recorded, "queryAll"))
                .replaceAll("SELECT Id, | FROM .*|,", ""))
        .isEqualTo(fields);
  }

  @ParameterizedTest(name = "{0}, updateable {1}")
  @CsvSource({
    "AuthProvider, true, 0",
    "AuthProvider, false, 0",
    "Unheard, true, 0",
    "Unheard, false, 24"
  })
  void anEditArrivesOnAnObjectThatHasOnlyACreatedDate(
      String name, boolean updateable, int withinHours) {
    OrgObject providers =
        s.org.define(
            Describes.bare(name, "0SO", "Id:id", "Name:string:20", "CreatedDate:datetime")
                .put("updateable", updateable));
    List<String> ids = s.insert(providers, 2);
    s.top.put("objects", name);
    s.load();
    providers.update(ids.get(0), Map.of("Name", "Edited"));
    s.passHours(withinHours);

    s.sync().changes(updated(1));
    s.assertMirrored(providers);
  }

  @ParameterizedTest
  @CsvSource({"startDate, 2026-03-04T09:30:00Z", "watermark, last-run"})
  void suchAnObjectKeepsOutTheRowsThatItsSettingsLeaveOut(String key, String value) {
    OrgObject providers =
        s.org.define(
            Describes.bare("AuthProvider", "0SO", "Id:id", "Name:string:20", "CreatedDate:datetime")
                .put("updateable", true));
    String old = s.insert(providers, 1).get(0);
    s.passMinutes(40);
    String recent = s.insert(providers, 1).get(0);
    s.top.put("objects", "AuthProvider");
    s.defaults.put(key, value);
    s.load();
    s.db.execute("DELETE FROM {sf_authprovider} WHERE [id] = '" + old + "'");
    providers.update(recent, Map.of("Name", "Edited"));
    s.passDays(1);

    s.sync().changes(updated(1));
  }

  @Test
  void forAUserWhoOnlyReadsAProductsFieldsAreFoundThroughProduct2() {
    OrgObject assets = s.org.define(Describes.object("Asset", "02i"));
    Stream.of("Product2Id:reference", "ProductCode:string:9")
        .map(Describes::readOnlyField)
        .forEach(assets::putField);
    String asset = assets.insert(Map.of());
    s.top.put("objects", "Asset");
    s.load();
    assets.changeSilently(asset, Map.of("ProductCode", "New"));
    s.sync("--refresh-formulas").changes(updated(1));
  }
}
