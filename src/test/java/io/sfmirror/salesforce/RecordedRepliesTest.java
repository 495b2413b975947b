package io.sfmirror.salesforce;

import static io.sfmirror.support.Requests.first;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.cli.Configs;
import io.sfmirror.config.Config;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.salesforce.api.DeleteLogCoverage;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.secret.Secrets;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.Logins;
import io.sfmirror.simulator.Response;
import io.sfmirror.soql.Query;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Recorded;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Replies of real orgs, served in place of the simulator's to the real client. Those that end in a
 * table are in RecordedTablesTest.
 */
class RecordedRepliesTest extends ScenarioTest {
  private void replay(String operation, int status, String file) {
    replay(Map.of(operation, file), status);
  }

  /** Hosts are rewritten, so that the next request stays on loopback. */
  private void replay(Map<String, String> files, int status) {
    Map<String, String> texts = new HashMap<>();
    files.forEach(
        (operation, file) ->
            texts.put(
                operation,
                Recorded.text(file).replaceAll("https://(<host>|[\\w.-]+)", s.simulator.url())));
    s.tamper(
        (request, normal) -> {
          String text = texts.get(request.operation());
          return text == null
              ? normal.get()
              : files.get(request.operation()).endsWith(".xml")
                  ? Response.xml(status, text)
                  : Response.json(status, text);
        });
  }

  private Salesforce client() {
    Secrets secrets = new Secrets();
    Config config = Configs.read(s.writeConfig(), Map.of(), secrets);
    return new Salesforce(config.salesforce(), config.retries(), secrets, Map.of());
  }

  private void usePassword() {
    s.salesforce.keySet().retainAll(List.of("url"));
    s.salesforce.putAll(Map.of("username", Logins.USERNAME, "password", "a-password"));
  }

  @ParameterizedTest
  @CsvSource({
    "oauth/token-password-flow.json, 00D1a000000H3O9EAK",
    "oauth/token-refresh-flow.json, 00Dj0000000HAITEA4",
    "soap/login-v42.xml, 00D0Y000001dveqUAA",
    "soap/login-v28.xml, 00D20000000CtLCEA0"
  })
  void logins(String file, String org) {
    if (file.startsWith("soap")) {
      usePassword();
    }
    replay(Map.of("token", file, "login", file), 200);
    assertThat(client().caller().orgId()).isEqualTo(org);
  }

  @ParameterizedTest
  @CsvSource({
    "oauth/error-invalid_client.json, consumer secret",
    "oauth/error-invalid_client_id.json, consumer key",
    "oauth/error-invalid_grant-authentication-failure.json, Login History",
    "oauth/error-invalid_grant-expired-token.json, revoked",
    "soap/fault-INVALID_LOGIN.xml, Check username",
    "soap/fault-INVALID_LOGIN-prefixed-code.xml, Check username",
    "soap/fault-LOGIN_MUST_USE_SECURITY_TOKEN-enterprise.xml, Set securityToken"
  })
  void loginErrors(String file, String remedy) {
    if (file.startsWith("soap")) {
      usePassword();
    }
    replay(Map.of("token", file, "login", file), file.startsWith("soap") ? 500 : 400);
    s.run("init").fails(Exit.SALESFORCE, remedy);
  }

  @Test
  void theClockTheUsageAndTheUser() {
    s.salesforce.keySet().retainAll(List.of("url"));
    s.salesforce.put("accessToken", "a-ready-token");
    replay(
        Map.of(
            "getServerTimestamp",
            "soap/getServerTimestamp.xml",
            "getUserInfo",
            "soap/getUserInfo.xml"),
        200);
    Salesforce client = client();
    assertThat(client.now()).isEqualTo("2020-07-03T09:14:41.321Z");
    assertThat(List.of(client.usage().used(), client.usage().limit()))
        .containsExactly(58L, 15_000L);
    assertThat(client.caller().orgId()).isEqualTo("00D6F000002SofgUAC");
  }

  @Test
  void theDeleteLog() {
    replay("getDeleted", 200, "soap/getDeleted.xml");
    Instant now = Instant.parse("2020-06-30T05:05:30Z");
    List<String> ids = new ArrayList<>();
    DeleteLogCoverage coverage =
        client()
            .extractor(
                Configs.read(s.writeConfig(), Map.of(), new Secrets()).defaults(),
                now,
                warning -> {})
            .deleteLogs(now)
            .read("Account", now.minusSeconds(600), ids::add);
    assertThat(ids).containsExactly("0012x000007RqnHAAS");
    assertThat(coverage.lostUntil()).isNull();
  }

  @Test
  void theTimeUpToWhichTransactionsHaveEnded() {
    replay("getUpdated", 200, "soap/getUpdated.xml");
    Instant now = Instant.parse("2020-06-30T05:05:30Z");
    assertThat(client().latestDateCovered(List.of("Account"), now.minusSeconds(600), now))
        .isEqualTo("2020-06-30T05:05:00Z");
  }

  @ParameterizedTest
  @CsvSource({"soap/query-Opportunity.xml, 2", "soap/query-Contact-wide-with-nulls.xml, 58"})
  void soapRecordsAreReadAsADomParserReadsThem(String file, int count) throws Exception {
    String reply = Recorded.text(file).replace("queryResponse", "queryAllResponse");
    org.w3c.dom.NodeList records =
        javax.xml.parsers.DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(Recorded.path(file).toFile())
            .getElementsByTagName("records");
    List<Map<String, String>> expected = new ArrayList<>();
    for (int i = 0; i < records.getLength(); i++) {
      Map<String, String> row = new LinkedHashMap<>();
      for (org.w3c.dom.Node field = records.item(i).getFirstChild();
          field != null;
          field = field.getNextSibling()) {
        if (field.getNodeName().matches("sf:(?!type$|\\w+Address$)\\w+")) {
          row.put(
              field.getNodeName().substring(3),
              field.getTextContent().isEmpty() ? null : field.getTextContent());
        }
      }
      expected.add(row);
    }
    List<FieldDescription> fields =
        expected.get(0).keySet().stream()
            .map(
                name ->
                    new FieldDescription(
                        name,
                        name,
                        "string",
                        255,
                        true,
                        false,
                        null,
                        null,
                        false,
                        true,
                        false,
                        null,
                        FieldDescription.Notes.NONE,
                        false))
            .toList();
    s.on(first("queryAll"), (request, normal) -> Response.xml(200, reply));
    List<List<String>> rows = new ArrayList<>();
    client()
        .extractor(
            Configs.read(s.writeConfig(), Map.of(), new Secrets()).defaults(),
            Scenario.START,
            warning -> {})
        .read(
            Query.of(new ObjectDescription("Any", "Any", true, false, false, fields), fields),
            count,
            values -> rows.add(Arrays.asList(values)));
    assertThat(rows)
        .hasSize(count)
        .isEqualTo(expected.stream().map(row -> new ArrayList<>(row.values())).toList());
  }

  @Test
  void anObjectWithoutADescribe() {
    s.accounts();
    replay("describeSObjects", 500, "soap/fault-INVALID_TYPE.xml");
    s.run("init").fails(Exit.USAGE, "Account cannot be replicated", "INVALID_TYPE");
  }

  @ParameterizedTest
  @CsvSource({
    "rest/query-empty.json, 0",
    "rest/query-single-page.json, 5",
    "rest/query-Account-with-nulls.json, 6",
    "rest/query-ContentVersion-base64-as-url.json, 1",
    "rest/query-PricebookEntry-currency.json, 52",
    "rest/query-page-1-of-5.json, 10000",
    "rest/query-page-2-of-5.json, 10000"
  })
  void restCounts(String file, long count) {
    replay("rest.query", 200, file);
    List<FieldDescription> id =
        List.of(
            new FieldDescription(
                "Id",
                "Id",
                "id",
                18,
                true,
                false,
                null,
                null,
                false,
                true,
                false,
                null,
                FieldDescription.Notes.NONE,
                false));
    Query query = Query.of(new ObjectDescription("Account", "Account", true, false, false, id), id);
    Probe probe = Probe.changes(query, null);
    client().probe(List.of(probe), Scenario.START);
    assertThat(probe.countOf(query)).isEqualTo(count);
  }

  /** Of these two real queries, only the first selected the Id. */
  @ParameterizedTest
  @CsvSource({"rest/query-Account-with-nulls.json, 0", "rest/query-single-page.json, 2"})
  void aSampleShowsWhetherRowsHaveIds(String file, int exitCode) {
    s.accounts();
    replay("rest.query", 200, file);
    Result result = s.run("init").exits(exitCode);
    assertThat(s.sent("rest.query")).hasSize(1);
    assertThat(result.err().contains("no usable Id")).isEqualTo(exitCode != 0);
  }

  @Test
  void recordCounts() {
    replay("rest.recordCount", 200, "rest/limits-recordCount.json");
    assertThat(client().recordCounts()).containsEntry("User", 8L);
  }

  @Test
  void aSoapListOfObjects() {
    replay("describeGlobal", 200, "global/soap-v42.xml");
    assertThat(client().objects())
        .hasSize(376)
        .contains(new ObjectSummary("Account", true, false, true, "001"))
        .anyMatch(object -> object.obstacle() != null);
  }

  /** The lists have no fields, so each object gets the usual ones. */
  @ParameterizedTest
  @ValueSource(strings = {"rest-v37-shuffled-keys", "rest-v46", "rest-v48"})
  void everyObjectOfAWholeOrgIsPlannedOrSkipped(String file) {
    // These can be read only through their lookups.
    Map<String, String> requiredLookups =
        Map.of(
            "ContentFolderItem",
            "ParentContentFolderId",
            "ContentFolderMember",
            "ParentContentFolderId",
            "IdeaComment",
            "IdeaId");
    Map<String, String> expected = new TreeMap<>();
    for (JsonNode summary : Recorded.json("global/" + file + ".json").path("sobjects")) {
      String name = summary.path("name").asText();
      String[] lookups =
          Stream.ofNullable(requiredLookups.get(name))
              .map(field -> field + ":reference")
              .toArray(String[]::new);
      s.org.define(
          ((ObjectNode) summary)
              .set("fields", Describes.object(name, "a00", lookups).path("fields")));
      expected.put(
          name,
          summary.path("queryable").asBoolean() && !summary.path("deprecatedAndHidden").asBoolean()
              ? "ok"
              : "skipped");
    }
    s.top.put("objects", "['*']");
    Map<String, String> actual = new TreeMap<>();
    s.init("--dry-run")
        .json()
        .path("objects")
        .forEach(
            object -> actual.put(object.path("name").asText(), object.path("status").asText()));
    assertThat(actual).containsValues("ok", "skipped").isEqualTo(expected);
  }
}
