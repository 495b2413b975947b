package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.EditableResponse;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Request;
import io.sfmirror.simulator.Response;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Recorded;
import io.sfmirror.support.Recorded.Exchange;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Replies of real orgs, followed through the real client into a table. */
class RecordedTablesTest extends ContractTest {
  private final List<Exchange> unserved = new CopyOnWriteArrayList<>();

  /** Serves each reply once, to the next request of its operation. The simulator does the rest. */
  private void replay(List<Exchange> exchanges) {
    unserved.addAll(exchanges);
    s.hook(this::recordedOrNormal);
  }

  private void replay(String operation, Response response) {
    replay(List.of(new Exchange(operation, response)));
  }

  private Response recordedOrNormal(Request request, Supplier<EditableResponse> normal) {
    for (Exchange exchange : unserved) {
      if (exchange.operation().equals(request.operation())) {
        unserved.remove(exchange);
        return exchange.response();
      }
    }
    return normal.get();
  }

  @AfterEach
  void assertEveryReplyWasServed() {
    assertThat(unserved).extracting(Exchange::operation).isEmpty();
  }

  /** A recording also has calls that sfmirror does not make, such as resultPages. */
  private static List<Exchange> recorded(String file, String... operations) {
    List<Exchange> exchanges =
        Recorded.exchanges(file).stream()
            .filter(exchange -> List.of(operations).contains(exchange.operation()))
            .toList();
    assertThat(exchanges).extracting(Exchange::operation).contains(operations);
    return exchanges;
  }

  private static Response onlyReply(String file) {
    List<Exchange> exchanges = Recorded.exchanges(file);
    assertThat(exchanges).hasSize(1);
    return exchanges.get(0).response();
  }

  /** Makes this the only object, with as many rows as the recording has. Their values go unread. */
  private OrgObject only(String name, String api, int rows, String... fields) {
    OrgObject object = s.org.define(Describes.bare(name, "a00", fields));
    for (int i = 0; i < rows; i++) {
      object.insert(Map.of());
    }
    s.top.put("objects", "[{name: " + name + ", api: " + api + "}]");
    return object;
  }

  private OrgObject twoAccounts(String api) {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 2);
    s.defaults.put("api", api);
    return accounts;
  }

  private List<String> soapCounts() {
    return s.sent("queryAll").stream()
        .map(Request::soql)
        .filter(soql -> soql.contains("COUNT()"))
        .toList();
  }

  private void assertRecordedLeads(String version) {
    String name = "esf-sandbox-49e5433d26a2-rp%d-" + version + "-sync";
    assertThat(s.db.rows("SELECT [id], [lastname] FROM {sf_lead}"))
        .containsExactlyInAnyOrder(
            List.of("00Q000000000003EAA", name.formatted(0)),
            List.of("00Q000000000004EAA", name.formatted(1)),
            List.of("00Q000000000005EAA", name.formatted(2)));
  }

  /** The job announces its three rows two polls before it is complete. */
  @Test
  void aBulkJobFromItsCreationToItsRows() {
    only("Lead", "bulk", 3, "Id:id", "LastName:string:80");
    replay(recorded("bulk2/query-job-v68.json", "bulk.create", "bulk.status", "bulk.results"));
    s.load().changes(inserted(3));
    assertRecordedLeads("68.0");
    assertThat(s.sent("bulk.results").get(0).uri().getPath()).contains("750000000000001AAA");
  }

  @Test
  void aBulkJobOfAnOlderApiVersion() {
    only("Lead", "bulk", 3, "Id:id", "LastName:string:80");
    s.salesforce.put("apiVersion", "60.0");
    replay(recorded("bulk2/query-job-v60.json", "bulk.status", "bulk.results"));
    s.load().changes(inserted(3));
    assertRecordedLeads("60.0");
  }

  /** sfmirror fetches the page of an empty job only if the job does not say that it is empty. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aBulkJobWithoutRows(boolean saysSo) {
    String file = "bulk2/query-job-empty.json";
    List<Exchange> page = recorded(file, "bulk.results");
    String[] fields =
        Stream.of(page.get(0).response().text().strip().replace("\"", "").split(","))
            .map(RecordedTablesTest::campaignField)
            .toArray(String[]::new);
    OrgObject campaigns = only("Campaign", "bulk", 1, fields);
    s.load().changes(inserted(1));
    String id = s.db.ids("sf_campaign").get(0);

    List<Exchange> job = recorded(file, "bulk.create", "bulk.status");
    if (!saysSo) {
      job = job.stream().map(RecordedTablesTest::withoutRowCount).toList();
      replay(page);
    }
    replay(job);
    // The row goes after it was counted, as an object that is known to be empty gets no job.
    s.hook(
        (request, normal) -> {
          if (request.operation().equals("bulk.create")) {
            campaigns.hardDelete(id);
          }
          return recordedOrNormal(request, normal);
        });
    s.sync("--full").reads(0).changes(deleted(1));
    assertThat(s.sent("bulk.results")).hasSize(saysSo ? 0 : 1);
    assertThat(s.db.count("{sf_campaign}")).isZero();
  }

  private static Exchange withoutRowCount(Exchange step) {
    return new Exchange(
        step.operation(),
        new EditableResponse(step.response())
            .edited(json -> json.replace("numberRecordsProcessed", "unknown")));
  }

  private static String campaignField(String name) {
    return switch (name) {
      case "Id" -> "Id:id";
      case "IsDeleted" -> "IsDeleted:boolean";
      case "CreatedDate", "LastModifiedDate", "SystemModstamp" -> name + ":datetime";
      default -> name + ":string:80";
    };
  }

  /** No page of a query job with such values was found, so an ingest job's stands in for one. */
  @Test
  void bulkRowsWithUnicodeQuotesLineBreaksAndNulls() {
    only(
        "Lead",
        "bulk",
        3,
        "Id:id",
        "sf__Created:boolean",
        "LastName:string:80",
        "Company:string:255",
        "FirstName:string:40",
        "Status:picklist:255",
        "Description:textarea:32000",
        "Title:string:128");
    replay(
        "bulk.results",
        new EditableResponse(onlyReply("bulk2/ingest-results-unicode-and-nulls.json"))
            .edited(csv -> csv.replace("sf__Id", "Id"))
            .header("Sforce-Locator", "null"));
    s.load().changes(inserted(3));
    assertThat(
            s.db.rows(
                "SELECT [id], [firstname], [status], [description], [title] FROM {sf_lead} WHERE"
                    + " [sf__created] = TRUE"))
        .containsExactlyInAnyOrder(
            List.of(
                "00Q000000000003EAA",
                "Zoë Ünïcødé",
                "Working - Contacted",
                "日本語 🙂 «q» \"x\", y\nz",
                "Dr. Ø"),
            Arrays.asList("00Q000000000004EAA", null, null, null, null),
            Arrays.asList("00Q000000000005EAA", null, null, null, null));
  }

  /** The page is one of Bulk API 1.0, whose CSV is the same. */
  @Test
  void bulkRowsWithLeadingZerosAndNulls() {
    only("Case", "bulk", 3, "Id:id", "CaseNumber:string:30", "SuppliedName:string:80");
    byte[] csv = Recorded.text("bulk2/bulk1-query-result-with-nulls.csv").getBytes(UTF_8);
    replay("bulk.create", Response.json(200, Recorded.text("bulk2/query-job-created.json")));
    replay(
        "bulk.status",
        Response.json(200, "{\"state\":\"JobComplete\",\"numberRecordsProcessed\":3}"));
    replay("bulk.results", new Response(200, "text/csv", csv).header("Sforce-Locator", "null"));
    s.load().changes(inserted(3));
    assertThat(s.sent("bulk.results").get(0).uri().getPath()).contains("750ak000009AVi5AAG");
    assertThat(s.db.rows("SELECT [id], [casenumber], [suppliedname] FROM {sf_case}"))
        .containsExactlyInAnyOrder(
            Arrays.asList("5002o00002BIlsXAAT", "00001020", null),
            Arrays.asList("5002o00002BIlsWAAT", "00001019", null),
            Arrays.asList("5002o00002BIlsYAAT", "00001021", null));
  }

  @Test
  void aJobThatBulkApiRefusesIsReadOverSoap() {
    OrgObject accounts = twoAccounts("bulk");
    replay(recorded("bulk2/query-error-compound.json", "bulk.create"));
    assertThat(s.load().warnings())
        .contains("Read over SOAP", "Selecting compound data not supported");
    s.assertMirrored(accounts);
  }

  /** No failed query job was found, so an ingest job stands in for one. */
  @Test
  void aJobThatFailsTwiceIsReadOverSoap() {
    OrgObject accounts = twoAccounts("bulk");
    for (String state : List.of("in-progress", "failed", "failed")) {
      replay(
          "bulk.status", Response.json(200, Recorded.text("bulk2/ingest-job-" + state + ".json")));
    }
    assertThat(s.load().warnings())
        .contains("Read over SOAP", "InvalidBatch : Field name not found");
    s.assertMirrored(accounts);
  }

  @ParameterizedTest
  @CsvSource({"INVALID_FIELD, 400", "INVALID_TYPE, 400", "MALFORMED_QUERY, 400", "NOT_FOUND, 404"})
  void restErrors(String code, int status) {
    OrgObject accounts = twoAccounts("bulk");
    replay("bulk.create", Response.json(status, Recorded.text("rest/error-" + code + ".json")));
    assertThat(s.load().warnings()).contains("Salesforce answered " + code).doesNotContain("^");
    s.assertMirrored(accounts);
  }

  /** Every REST path of such a version gets this reply. */
  @Test
  void anApiVersionThatRestDoesNotKnowLeavesTheWorkToSoap() {
    OrgObject accounts = twoAccounts("bulk");
    s.init();
    replay("composite", onlyReply("rest/error-api-version-too-new.json"));
    replay("bulk.create", onlyReply("rest/error-api-version-too-new.json"));
    assertThat(s.load().warnings()).contains("Read over SOAP", "NOT_FOUND");
    assertThat(soapCounts()).hasSize(1);
    s.assertMirrored(accounts);
  }

  /**
   * One part of the recorded reply is renamed to be the answer to sfmirror's count of changed rows.
   * The query found one row, and is believed. The part that failed is asked again over SOAP.
   */
  @ParameterizedTest
  @CsvSource({
    "rest/composite-with-query.json, found, 0",
    "rest/composite-one-failure.json, bad, 1"
  })
  void aCompositeReply(String file, String part, int countsOverSoap) {
    OrgObject accounts = twoAccounts("soap");
    s.load();
    String id = s.db.ids("sf_account").get(0);
    accounts.update(id, Map.of("Name", "Edited"));
    replay(
        "composite",
        new EditableResponse(onlyReply(file))
            .edited(json -> json.replace('"' + part + '"', "\"query0\"")));
    s.sync().changes(updated(1));
    assertThat(soapCounts()).hasSize(countsOverSoap);
    assertThat(s.db.value("sf_account", "name", id)).isEqualTo("Edited");
    s.assertMirrored(accounts);
  }

  @Test
  void aSoapDescribeBecomesATable() {
    s.accounts();
    replay(
        "describeSObjects",
        soap("soap/describeSObject-Account-v42.xml", "describeSObject", "describeSObjects"));
    s.init();
    assertThat(s.db.columns("sf_account"))
        .contains("name", "billingcity", "systemmodstamp")
        .doesNotContain("billingaddress");
    assertThat(s.db.type("sf_account", "annualrevenue")).matches("(decimal|numeric).*");
  }

  @Test
  void soapRows() {
    only("Opportunity", "soap", 2, "Id:id", "Name:string:120", "StageName:picklist:255");
    replay("queryAll", soap("soap/query-Opportunity.xml", "query", "queryAll"));
    s.load().changes(inserted(2));
    assertThat(s.db.rows("SELECT [id], [name], [stagename] FROM {sf_opportunity}"))
        .containsExactlyInAnyOrder(
            List.of("006A000000LZhwNIAT", "Opportunity 1", "Prospecting"),
            List.of("006A000000LaF4xIAF", "Opportunity 2", "Value Proposition"));
  }

  @Test
  void soapRowsWithNullsNumbersAndTimes() {
    only(
        "Contact",
        "soap",
        58,
        "Id:id",
        "FirstName:string:40",
        "Description:textarea:32000",
        "Birthdate:date",
        "CreatedDate:datetime",
        "GPA_Scale__c:double",
        "ISIR_Reveived__c:boolean");
    replay("queryAll", soap("soap/query-Contact-wide-with-nulls.xml", "query", "queryAll"));
    s.load().changes(inserted(58));
    String typedValues =
        "[gpa_scale__c] = 4 AND [isir_reveived__c] = FALSE AND EXTRACT(SECOND FROM [createddate]) ="
            + " 35";
    assertThat(
            s.db.rows(
                "SELECT [firstname], [description], [birthdate] FROM {sf_contact} WHERE [id] ="
                    + " '0000000001ABcDEFGH' AND "
                    + typedValues))
        .containsExactly(Arrays.asList(null, "Bee's knees", null));
  }

  /** The recorded call is a twin of the one that sfmirror makes, with a reply of the same form. */
  private static Response soap(String file, String recordedCall, String call) {
    return Response.xml(
        200, Recorded.text(file).replace(recordedCall + "Response", call + "Response"));
  }

  @Test
  void aSessionThatExpiresOverSoap() {
    OrgObject accounts = twoAccounts("soap");
    replay("queryAll", Response.xml(500, Recorded.text("soap/fault-INVALID_SESSION_ID.xml")));
    s.load();
    assertThat(s.sent("token")).hasSize(2);
    s.assertMirrored(accounts);
  }

  @Test
  void aSessionThatExpiresOverRest() {
    OrgObject accounts = twoAccounts("bulk");
    replay("bulk.create", Response.json(401, Recorded.text("rest/error-INVALID_SESSION_ID.json")));
    s.load();
    assertThat(s.sent("token")).hasSize(2);
    s.assertMirrored(accounts);
  }
}
