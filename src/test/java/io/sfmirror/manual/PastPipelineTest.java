package io.sfmirror.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.JobTest;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PastPipelineTest extends JobTest {
  private OrgObject deals;
  private OrgObject stageHistory;
  private OrgObject currencies;
  private OrgObject datedRates;
  private String ann;
  private String bob;

  PastPipelineTest() {
    super("past-pipeline");
  }

  @BeforeEach
  void defineOrg() {
    deals =
        s.org.define(
            Describes.object(
                "Opportunity",
                "006",
                "Amount:currency",
                "CurrencyIsoCode:picklist:3",
                "CloseDate:date",
                "IsClosed:boolean"));
    var stage = Describes.field("StageName:picklist:40");
    stage
        .putArray("picklistValues")
        .addObject()
        .put("value", "Negotiation")
        .put("label", "In talks")
        .put("active", true);
    deals.putField(stage);
    deals.putField(Describes.lookup("LastModifiedById", "User"));
    stageHistory =
        s.org.define(
            Describes.object(
                "OpportunityHistory", "008", "OpportunityId:reference", "StageName:picklist:40"));
    stageHistory.putField(Describes.lookup("CreatedById", "User"));
    currencies =
        s.org.define(
            Describes.object("CurrencyType", "01L", "IsoCode:picklist:3", "ConversionRate:double"));
    datedRates =
        s.org.define(
            Describes.object(
                "DatedConversionRate",
                "04w",
                "IsoCode:picklist:3",
                "ConversionRate:double",
                "StartDate:date",
                "NextStartDate:date"));
    OrgObject users = s.org.define(Describes.object("User", "005", "Name:string:80"));
    ann = users.insert(Map.of("Name", "Ann"));
    bob = users.insert(Map.of("Name", "Bob"));
    s.top.put("newObjects", "create");
  }

  @Test
  void theSumsAndTheNamesAreRight() {
    currencies.insert(Map.of("IsoCode", "USD", "ConversionRate", "1"));
    String yen = currencies.insert(Map.of("IsoCode", "JPY", "ConversionRate", "150"));
    datedRate("USD", "1", "0001-01-01", "9999-12-31");
    datedRate("JPY", "100", "0001-01-01", "2026-11-15");
    datedRate("JPY", "120", "2026-11-15", "");
    String inDollars = deal("Proposal", "1000", "USD");
    String inYen = deal("Negotiation", "150000", "JPY");
    String lost = deal("Negotiation", "7", "USD");
    page.config("history: true");
    syncAt("2026-09-01T12:00");

    // Between two syncs Ann moves a deal twice, and then Bob edits it. In UTC it is October.
    at("2026-09-30T22:00");
    edit(lost, bob, "Closed Lost");
    at("2026-09-30T23:00");
    edit(inDollars, ann, "Review");
    at("2026-09-30T23:10");
    edit(inDollars, ann, "Negotiation");
    at("2026-09-30T23:59:59");
    edit(inDollars, bob, "Negotiation");
    page.run("sfmirror sync").exits(Exit.OK);

    // None of this belongs to September.
    at("2026-10-01T00:00");
    edit(inDollars, bob, "Closed Won");
    deal("Negotiation", "50", "USD");
    currencies.update(yen, Map.of("ConversionRate", "200"));
    deals.delete(inYen);
    stageHistory.rows().stream()
        .filter(row -> row.get("OpportunityId").equals(lost))
        .forEach(row -> stageHistory.delete(row.get("Id")));
    deals.delete(lost);
    syncAt("2026-10-02T12:00");

    assertThat(page.sql("sum(o.amount) AS"))
        .as("the plain sum, which takes no notice of currencies")
        .singleElement()
        .asString()
        .matches("Negotiation \\| 2 \\| 151000(\\.0*)?");
    List<String> converted = page.sql("sf_currencytype_versions");
    assertThat(converted).containsExactly("Negotiation | 2 | 2000.00 | 0");
    page.shows("without_rate", "stagename | deals | amount | without_rate " + converted.get(0));
    String byCloseDate =
        page.text("sql", "sf_currencytype_versions")
            .replaceFirst("(?s)LEFT JOIN.*(?=\nWHERE)", page.text("sql", "sf_datedconversionrate"));
    assertThat(page.execute(byCloseDate)).containsExactly("Negotiation | 2 | 2250.00 | 0");

    assertThat(page.sql("changed_by"))
        .containsExactly(
            lost + " | 2026-09-30 22:00:00 | Negotiation | Closed Lost | Bob",
            inDollars + " | 2026-09-30 23:00:00 | Proposal | Review | Ann",
            inDollars + " | 2026-09-30 23:10:00 | Review | Negotiation | Ann",
            inDollars + " | 2026-10-01 00:00:00 | Negotiation | Closed Won | Bob");
    assertThat(s.db.column("SELECT [lastmodifiedbyid] FROM {sf_opportunity_versions}"))
        .as("the versions never saw Ann")
        .doesNotContain(ann);

    assertThat(page.sql("complete_from"))
        .singleElement()
        .asString()
        .as("in the test's zone")
        .startsWith("2026-09-02 04:45:");
    assertThat(page.sql("key_prefix")).containsExactly("Opportunity | sf_opportunity");
    assertThat(page.sql("sfmirror_picklists"))
        .contains("Negotiation | In talks", "Proposal | Proposal");
    page.run("schema").exits(Exit.OK);
    assertThat(page.file("models/salesforce.yml")).contains("sf_opportunity_versions", "freshness");
  }

  private void datedRate(String currency, String rate, String from, String until) {
    datedRates.insert(
        Map.of(
            "IsoCode",
            currency,
            "ConversionRate",
            rate,
            "StartDate",
            from,
            "NextStartDate",
            until));
  }

  private String deal(String stage, String amount, String currency) {
    String id =
        deals.insert(
            Map.of("Amount", amount, "CurrencyIsoCode", currency, "CloseDate", "2026-11-15"));
    edit(id, bob, stage);
    return id;
  }

  /** Salesforce also adds a row of stage history for some edits that leave the stage as it is. */
  private void edit(String deal, String user, String stage) {
    String closed = String.valueOf(stage.startsWith("Closed"));
    deals.update(deal, Map.of("StageName", stage, "IsClosed", closed, "LastModifiedById", user));
    stageHistory.insert(Map.of("OpportunityId", deal, "StageName", stage, "CreatedById", user));
  }

  private void at(String inNewYork) {
    s.org.advance(
        Duration.between(s.org.now(), OffsetDateTime.parse(inNewYork + "-04:00").toInstant()));
  }

  private void syncAt(String inNewYork) {
    at(inNewYork);
    page.run("sfmirror sync").exits(Exit.OK);
  }
}
