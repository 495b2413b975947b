package io.sfmirror.simulator;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sforce.soap.partner.Connector;
import com.sforce.soap.partner.PartnerConnection;
import com.sforce.soap.partner.QueryResult;
import com.sforce.soap.partner.fault.ApiFault;
import com.sforce.ws.ConnectionException;
import com.sforce.ws.ConnectorConfig;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Collections;
import java.util.GregorianCalendar;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * force-wsc as it comes, with its own transport and its schema checks on, against the simulator.
 */
class StrictnessTest extends ScenarioTest {
  private OrgObject accounts;
  private PartnerConnection partner;

  @BeforeEach
  void logIn() throws ConnectionException {
    accounts =
        s.accounts(
            "Notes__c:textarea:32000",
            "Amount__c:currency",
            "BillingAddress:address",
            "ParentId:reference");
    s.simulator.logins().allowPassword("secret");
    partner = connect(64);
  }

  private PartnerConnection connect(int version) throws ConnectionException {
    ConnectorConfig config = new ConnectorConfig();
    config.setAuthEndpoint(s.simulator.url() + "/services/Soap/u/" + version + ".0");
    config.setUsername(Logins.USERNAME);
    config.setPassword("secret");
    return Connector.newConnection(config);
  }

  private static void assertFault(String code, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            ApiFault.class, fault -> assertThat(fault.getExceptionCode()).hasToString(code));
  }

  private static Calendar minutesAgo(long minutes) {
    return GregorianCalendar.from(Scenario.START.minusSeconds(60 * minutes).atZone(ZoneOffset.UTC));
  }

  @Test
  void describesAndTellsTheTime() throws ConnectionException {
    assertThat(partner.describeGlobal().getSobjects())
        .singleElement()
        .matches(object -> object.getName().equals("Account"));
    assertThat(partner.describeSObjects(new String[] {"account"})[0].getFields()).hasSize(10);
    assertThat(partner.getUserInfo().getOrganizationId()).isEqualTo(s.org.id());
    s.passMinutes(5);
    assertThat(partner.getServerTimestamp().getTimestamp().toInstant())
        .isEqualTo("2026-03-04T09:05:00Z");
  }

  @Test
  void pagesUnevenlyAndInNoOrder() throws ConnectionException {
    List<String> all = s.insert(accounts, 100);
    s.org.limitPages(10);
    List<String> ids = new ArrayList<>();
    Set<Integer> sizes = new HashSet<>();
    QueryResult page = partner.query("SELECT Id FROM Account");
    String first = page.getQueryLocator();
    for (; ; page = partner.queryMore(page.getQueryLocator())) {
      Stream.of(page.getRecords()).forEach(record -> ids.add(record.getId()));
      sizes.add(page.getRecords().length);
      if (page.isDone()) {
        break;
      }
    }
    assertThat(ids)
        .containsExactlyInAnyOrderElementsOf(all)
        .isNotEqualTo(all)
        .isNotEqualTo(all.stream().sorted().toList());
    assertThat(sizes).hasSizeGreaterThan(2);
    assertFault("INVALID_QUERY_LOCATOR", () -> partner.queryMore(first));
  }

  @Test
  void onlyQueryAllSeesTheRecycleBin() throws ConnectionException {
    accounts.delete(s.insert(accounts, 2).get(0));
    assertThat(partner.query("SELECT Id FROM Account").getSize()).isEqualTo(1);
    assertThat(partner.queryAll("SELECT Id FROM Account").getSize()).isEqualTo(2);
    assertThat(partner.getDeleted("Account", minutesAgo(5), minutesAgo(-1)).getDeletedRecords())
        .hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT Id FROM Acount | INVALID_TYPE
          SELECT Nope FROM Account | INVALID_FIELD
          SELECT Id, Id FROM Account | INVALID_FIELD
          SELECT * FROM Account | MALFORMED_QUERY
          SELECT Id FROM Account WHERE Notes__c = 'x' | INVALID_FIELD
          SELECT Id FROM Account WHERE SystemModstamp > '2026-01-01T00:00:00Z' | INVALID_FIELD
          SELECT Id FROM Account WHERE SystemModstamp > 2026-01-01T00:00Z | INVALID_FIELD
          SELECT Id FROM Account WHERE Amount__c > 1E3 | INVALID_FIELD
          SELECT Id FROM Account WHERE Id > 'nonsense' | INVALID_QUERY_FILTER_OPERATOR
          SELECT Id FROM Account WHERE Name = 'a' OR Name = 'b' AND Name = 'c' | MALFORMED_QUERY
          """)
  void refusesBadQueries(String soql, String code) {
    assertFault(code, () -> partner.queryAll(soql));
  }

  @Test
  void refusesWhatExceedsSalesforcesLimits() {
    assertFault("INVALID_OPERATION", () -> connect(65));
    assertFault(
        "MALFORMED_QUERY", () -> partner.queryAll("SELECT Id FROM Account" + " ".repeat(100_000)));
    assertFault(
        "EXCEEDED_MAX_TYPES_LIMIT",
        () -> partner.describeSObjects(Collections.nCopies(101, "Account").toArray(String[]::new)));
    assertFault(
        "INVALID_REPLICATION_DATE",
        () -> partner.getDeleted("Account", minutesAgo(1), minutesAgo(0)));
    assertFault(
        "INVALID_REPLICATION_DATE",
        () -> partner.getDeleted("Account", minutesAgo(31 * 24 * 60), minutesAgo(0)));
    s.passMinutes(121);
    assertFault("INVALID_SESSION_ID", () -> partner.getServerTimestamp());
  }

  @Test
  void onlyGetUpdatedTellsOfAnOpenTransactionAndOnlyWithinItsPeriod() throws ConnectionException {
    s.org.enableReplicationNow();
    s.passMinutes(10);
    s.org.begin();
    s.passMinutes(50);
    Calendar now = minutesAgo(-60);

    assertThat(partner.getUpdated("Account", minutesAgo(0), now).getLatestDateCovered().toInstant())
        .isEqualTo("2026-03-04T09:10:00Z");
    assertThat(
            partner.getUpdated("Account", minutesAgo(-58), now).getLatestDateCovered().toInstant())
        .isEqualTo("2026-03-04T09:58:00Z");
    assertThat(partner.getDeleted("Account", minutesAgo(0), now).getLatestDateCovered().toInstant())
        .isEqualTo("2026-03-04T10:00:00Z");
    assertFault(
        "INVALID_REPLICATION_DATE", () -> partner.getDeleted("Account", minutesAgo(1), now));
  }

  @Test
  void aScopingRuleAppliesUnlessTheQueryAsksForEverything() throws ConnectionException {
    String everything = "SELECT Id FROM Account USING SCOPE everything";
    assertFault("INVALID_QUERY_SCOPE", () -> partner.query(everything));
    accounts.putOutOfScope(s.insert(accounts, 2).get(0));
    assertThat(partner.describeSObjects(new String[] {"Account"})[0].getSupportedScopes())
        .hasSize(2);
    assertThat(partner.query("SELECT Id FROM Account").getSize()).isEqualTo(1);
    assertThat(partner.query(everything).getSize()).isEqualTo(2);
  }

  @Test
  void aLocatorNeedsItsOwnSessionAndSoapAnOpaqueToken() throws ConnectionException {
    s.insert(accounts, 9);
    s.org.limitPages(4);
    String locator = partner.query("SELECT Id FROM Account").getQueryLocator();
    assertFault("INVALID_SESSION_ID", () -> connect(64).queryMore(locator));
    s.simulator.logins().issueJwtTokens();
    assertFault("INVALID_SESSION_ID", () -> connect(64).getServerTimestamp());
  }

  @Test
  void bulkRefusesCompoundFieldsAndCompositeASixthQuery() throws Exception {
    assertThat(
            post(
                "jobs/query",
                "{\"operation\":\"query\",\"query\":\"SELECT BillingAddress FROM Account\"}"))
        .contains("compound data not supported");
    String parts =
        IntStream.range(0, 6)
            .mapToObj(
                i ->
                    "{\"method\":\"GET\",\"referenceId\":\"q"
                        + i
                        + "\",\"url\":\"/services/data/v64.0/query?q=SELECT+Id+FROM+Account\"}")
            .collect(joining(","));
    assertThat(post("composite", "{\"compositeRequest\":[" + parts + "]}"))
        .contains("LIMIT_EXCEEDED");
  }

  @Test
  void listedBulkPagesAreCutBySizeAlone() throws Exception {
    IntStream.range(0, 30).forEach(i -> accounts.insert(Map.of("Notes__c", "x".repeat(1000))));
    s.org.limitPages(2);
    s.org.limitBulkPageBytes(10_000);

    assertThat(listedPages("Id")).isEqualTo(1);
    assertThat(listedPages("Id, Notes__c")).isEqualTo(3);
  }

  private int listedPages(String fields) throws Exception {
    String query = "{\"operation\":\"query\",\"query\":\"SELECT " + fields + " FROM Account\"}";
    String job = "jobs/query/" + Response.parse(post("jobs/query", query)).path("id").asText();
    get(job);
    assertThat(get(job)).contains("JobComplete");
    return Response.parse(get(job + "/resultPages")).path("resultPages").size();
  }

  @Test
  void aggregatesOfTheIdComeAsOneRecordAndMixWithNoField() throws Exception {
    String edges = "queryAll?q=SELECT+COUNT(Id),MIN(Id),MAX(Id)+FROM+Account";
    assertThat(get(edges)).contains("\"expr0\":0,\"expr1\":null,\"expr2\":null");

    List<String> ids = s.insert(accounts, 9).stream().sorted().toList();
    assertThat(get(edges))
        .contains(
            "\"totalSize\":1",
            "\"expr0\":9,\"expr1\":\"%s\",\"expr2\":\"%s\"".formatted(ids.get(0), ids.get(8)));
    assertThat(get("queryAll?q=SELECT+Name,MIN(Id)+FROM+Account")).contains("MALFORMED_QUERY");
  }

  private String get(String resource) throws Exception {
    return send(resource, HttpRequest.newBuilder());
  }

  private String post(String resource, String json) throws Exception {
    return send(
        resource,
        HttpRequest.newBuilder()
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(json)));
  }

  private String send(String resource, HttpRequest.Builder request) throws Exception {
    request
        .uri(URI.create(s.simulator.url() + "/services/data/v64.0/" + resource))
        .header("Authorization", "Bearer " + partner.getConfig().getSessionId());
    return HttpClient.newHttpClient()
        .send(request.build(), HttpResponse.BodyHandlers.ofString())
        .body();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ContentDocumentId = ID                       | true
          IsDeleted = false AND LinkedEntityId IN (ID) | true
          IsDeleted = false                            | false
          Id > ID                                      | false
          ContentDocumentId NOT IN (ID)                | false
          ContentDocumentId = ID OR IsDeleted = false  | false
          """)
  void linksDemandAFilterWithoutQueryAllFilesOrBeforeVersion59(String filter, boolean isEnough)
      throws ConnectionException {
    new FileObjects(s.org);
    String soql =
        "SELECT Id FROM ContentDocumentLink WHERE "
            + filter.replace("ID", "'" + RecordIds.make("069", 0) + "'");
    assertThat(partner.query(soql).getSize()).isZero();
    if (!isEnough) {
      assertFault("MALFORMED_QUERY", () -> connect(58).query(soql));
    }

    s.org.permit("PermissionsQueryAllFiles", false);
    if (isEnough) {
      assertThat(partner.query(soql).getSize()).isZero();
    } else {
      assertFault("MALFORMED_QUERY", () -> partner.query(soql));
    }
  }
}
