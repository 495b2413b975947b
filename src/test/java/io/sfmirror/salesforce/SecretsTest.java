package io.sfmirror.salesforce;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.secret.Secrets;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.Logins;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Refusal;
import io.sfmirror.simulator.Request;
import io.sfmirror.simulator.Response;
import io.sfmirror.simulator.Simulator;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Credentials go nowhere but to their server, and what Salesforce sends stays data. */
class SecretsTest extends ScenarioTest {
  @Test
  void aServerThatEchoesSecretsGetsThemIntoNoOutputOrTable() {
    s.insert(s.accounts(), 2);
    AtomicReference<String> token = new AtomicReference<>();
    s.tamper(
        (request, normal) -> {
          if (request.operation().equals("composite")) {
            token.set(request.headers().get("authorization").replace("Bearer ", ""));
          }
          return request.operation().equals("queryAll")
              ? new Refusal("UNKNOWN_EXCEPTION", "Saw " + token + " and " + Logins.CLIENT_SECRET)
                  .replyTo(request)
              : normal.get();
        });
    Result result = s.json("sync", "--create-missing", "--verbose").exits(Exit.PARTIAL);
    String history = s.db.rows("SELECT * FROM {sfmirror_runs}").toString();
    assertThat(List.of(result.out(), result.err(), history))
        .allSatisfy(
            text ->
                assertThat(text)
                    .contains("Saw *** and ***")
                    .doesNotContain(token.get(), Logins.CLIENT_SECRET));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:postgresql://127.0.0.1:PORT/crm?user=me&password=hunter22",
        "jdbc:postgresql://127.0.0.1:PORT:x/crm?password=hunter22",
        "jdbc:mysql://me:hunter22@127.0.0.1:PORT/crm",
        "jdbc:mysql://127.0.0.1:PORT/crm?password=hunter22&sslMode=nonsense",
        "jdbc:mysql://me:hunter22/x@127.0.0.1:PORT/crm",
        "jdbc:mysql://me:123;x=hunter22@127.0.0.1:PORT/crm",
        "jdbc:mysql://m;e:hunter22@127.0.0.1:PORT/crm",
        "jdbc:postgresql://me:hunter22@127.0.0.1:PORT/crm",
        "jdbc:postgresql://127.0.0.1:PORT/crm password=hunter22",
        "jdbc:sqlserver://127.0.0.1:PORT;databaseName=crm;password=hunter22;loginTimeout=1",
        "jdbc:sqlserver://127.0.0.1:PORT;password={a;b}}hunter22};loginTimeout=1",
        "jdbc:sqlserver://127.0.0.1:PORT; Password = a&b hunter22;loginTimeout=1",
        "jdbc:sqlserver://me:hunter22@127.0.0.1:PORT;databaseName=crm",
        "jdbc:sqlserver://127.0.0.1:PORT/crm?password=hunter22",
        "jdbc:oracle:thin:me/hunter22@127.0.0.1:PORT",
        "postgres://me:hunter22@127.0.0.1:PORT/crm"
      })
  void aPasswordInAJdbcUrlIsNeverShown(String url) {
    s.accounts();
    s.target.put("url", url.replace("PORT", "" + Scenario.closedPort()));
    for (String command : List.of("sync", "check")) {
      Result result = s.json(command, "--verbose");
      assertThat(result.code()).isIn(Exit.USAGE, Exit.DATABASE);
      assertThat(result.out() + result.err()).doesNotContain("hunter22");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "jdbc:mysql://me:123;x=y@host/crm, jdbc:mysql://me:***@host/crm",
    "jdbc:postgresql://m;e=x:secret@host/crm, jdbc:postgresql://m;e=x:***@host/crm",
    "jdbc:sqlserver://me:secret@host;user=ann, jdbc:sqlserver://me:***@host;user=ann",
    "jdbc:sqlserver://host:1433;user=ann@example.com,"
        + " jdbc:sqlserver://host:1433;user=ann@example.com"
  })
  void whatStandsBeforeAnAtSignIsMaskedUnlessItIsSqlServersPort(String url, String shown) {
    assertThat(new Secrets().redact(url)).isEqualTo(shown);
  }

  @Test
  void tokensGoOnlyToTheInstanceThatTheLoginNamed() throws IOException {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 2);
    try (Simulator other = new Simulator(s.org, 0)) {
      s.tamper(
          (request, normal) ->
              request.operation().equals("token")
                  ? normal.get()
                  : new Response(307, "text/html", new byte[0])
                      .header("Location", other.url() + request.uri()));
      s.run("init").fails(Exit.SALESFORCE, "HTTP 307");
      assertThat(other.requests()).isZero();

      s.tamper(
          (request, normal) ->
              Response.json(
                  200,
                  "{\"access_token\":\""
                      + other.logins().newSession()
                      + "\",\"instance_url\":\""
                      + other.url()
                      + "\"}"));
      s.load();
      assertThat(s.requests).map(Request::operation).containsExactly("token");
      s.assertMirrored(accounts);
    }
  }

  @Test
  void tokensNeverTravelInTheClear() {
    s.editReplies(json -> json.replace(s.simulator.url(), "http://instance.invalid"));
    s.run("init").fails(Exit.SALESFORCE, "instance.invalid", "https only");
    s.salesforce.put("url", "http://login.invalid");
    s.run("init").fails(Exit.USAGE, "https only");
  }

  @ParameterizedTest
  @ValueSource(strings = {"describeSObjects", "queryAll"})
  void noExternalEntityIsResolved(String operation) throws IOException {
    s.insert(s.accounts(), 1);
    try (Simulator other = new Simulator(s.org, 0)) {
      String doctype =
          "?><!DOCTYPE x SYSTEM \""
              + other.url()
              + "/dtd\" [<!ENTITY e SYSTEM \""
              + other.url()
              + "/entity\">]>";
      s.tamper(
          (request, normal) ->
              normal
                  .get()
                  .edited(
                      xml ->
                          request.operation().equals(operation)
                              ? xml.replace("?>", doctype)
                                  .replace("Row 0", "&e;")
                                  .replace(">Name</label>", ">&e;</label>")
                              : xml));
      assertThat(s.json("sync", "--create-missing").code()).isIn(Exit.SALESFORCE, Exit.PARTIAL);
      assertThat(other.requests()).isZero();
    }
  }

  @Test
  void namesAndIdsThatAreNotPlainNeverReachSqlOrSoql() {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 1);
    s.org.define(
        Describes.object("Odd__c", "a01", "x\" text); DROP TABLE sf_account; --:string:9"));
    s.org.define(Describes.object("../{{table}} LIMIT 1", "a02"));
    s.top.put("objects", "'*'");
    assertThat(s.load().json().findValuesAsText("status"))
        .containsExactlyInAnyOrder("ok", "skipped", "skipped");
    assertThat(s.requests)
        .isNotEmpty()
        .noneMatch(request -> request.soql().matches(".*(DROP|\\{\\{).*"));

    String id = accounts.insert(Map.of("Name", "New"));
    s.editReplies(xml -> xml.replace(id, "x') OR ('1'='1"));
    s.top.put("objects", "Account");
    s.run("sync").fails(Exit.PARTIAL, "no usable Id");
    assertThat(s.db.count("{sf_account}")).isEqualTo(1);
  }
}
