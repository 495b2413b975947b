package io.sfmirror.salesforce;

import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.first;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Request;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.ScenarioTest;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An object that Salesforce lists as queryable, and then will not hand over. */
class RefusedObjectsTest extends ScenarioTest {
  private OrgObject accounts;
  private OrgObject companies;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts();
    companies = s.org.define(Describes.object("DatacloudCompany", "09K", "Name:string:20"));
    s.insert(accounts, 1);
    s.insert(companies, 1);
    s.top.put("objects", "['*']");
  }

  private static Predicate<Request> queriesOfCompanies() {
    return request -> request.soql().contains("FROM DatacloudCompany");
  }

  private static String status(Result result) {
    return result.object("DatacloudCompany").path("status").asText();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DATACLOUD_API_DISABLED_EXCEPTION",
        "EXTERNAL_OBJECT_EXCEPTION",
        "MALFORMED_QUERY",
        "NOT_YET_INVENTED"
      })
  void aLastingRefusalSkipsItUnderAPatternAndIsAnErrorWhenNamed(String code) {
    companies.refuseQueries(code, "No");

    assertThat(s.run("check").exits(Exit.OK).out()).contains("1 will be skipped");
    assertThat(s.json("objects").object("DatacloudCompany").path("reason").asText()).contains(code);
    assertThat(status(s.load())).isEqualTo("skipped");
    assertThat(s.db.names()).doesNotContain("sf_datacloudcompany");
    s.assertMirrored(accounts);

    s.top.put("objects", "[Account, DatacloudCompany]");
    assertThat(s.run("check").exits(Exit.USAGE).out()).contains(code);
    s.run("sync", "--create-missing")
        .fails(Exit.USAGE, "DatacloudCompany cannot be replicated", code);
  }

  @Test
  void soDoesOneThatBeginsAfterItsTableWasMade() {
    s.load();
    companies.refuseQueries("DATACLOUD_API_DISABLED_EXCEPTION", "No");

    s.json("sync")
        .exits(Exit.PARTIAL)
        .hasProblem("hidden-object", "sf_datacloudcompany is no longer kept up to date");
    s.accept("DatacloudCompany", "hidden-object");
    assertThat(status(s.sync())).isEqualTo("skipped");
    assertThat(s.db.count("{sf_datacloudcompany}")).isOne();

    s.top.put("objects", "[Account, DatacloudCompany]");
    s.run("sync").fails(Exit.PARTIAL, "DatacloudCompany cannot be replicated");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UNKNOWN_EXCEPTION",
        "EXTERNAL_OBJECT_CONNECTION_EXCEPTION",
        "DATACLOUD_API_SERVER_BUSY_EXCEPTION",
        "QUERY_TIMEOUT",
        "TXN_SECURITY_METERING_ERROR",
        "ORG_LOCKED"
      })
  void aPassingFaultNeverSkipsIt(String code) {
    companies.refuseQueries(code, "Not now");
    assertThat(s.run("check").out())
        .containsPattern("warning .*A test query of DatacloudCompany failed.*" + code);
    assertThat(status(s.json("sync", "--create-missing").fails(Exit.PARTIAL, code)))
        .isEqualTo("failed");
  }

  @Test
  void norDoesAnUnknownCodeThatComesOnce() {
    s.refuse(queriesOfCompanies().and(first("rest.query")), "NOT_YET_INVENTED", "Once");
    assertThat(status(s.load())).isEqualTo("ok");

    s.insert(companies, 1);
    s.refuse(queriesOfCompanies().and(first("queryAll")), "NOT_YET_INVENTED", "Once");
    assertThat(status(s.json("sync").exits(Exit.PARTIAL))).isEqualTo("failed");

    s.passDays(1);
    s.top.put("objects", "'Data*'");
    s.refuse(first("describeSObjects"), "NOT_YET_INVENTED", "Once");
    assertThat(status(s.sync())).isEqualTo("ok");
  }

  @Test
  void norDoesAMistakeInItsFilter() {
    s.load();
    s.top.put("objects", "[{name: 'Data*', where: Name == 1}]");
    assertThat(status(s.json("sync").fails(Exit.PARTIAL, "'where'"))).isEqualTo("failed");
  }

  @Test
  void aDescribeThatIsRefusedForGoodSkipsIt() {
    s.refuse(
        every("describeSObjects").and(request -> request.body().contains("Datacloud")),
        "FUNCTIONALITY_NOT_ENABLED",
        "No");
    assertThat(status(s.load())).isEqualTo("skipped");
    s.assertMirrored(accounts);
  }

  @Test
  void refusalsAreConfirmedFiveToACall() {
    IntStream.range(0, 5)
        .forEach(
            i ->
                s.org
                    .define(Describes.object("Odd" + i, "a0" + i))
                    .refuseQueries("NOT_YET_INVENTED", "No"));
    s.load();
    s.sync();
    assertThat(s.sent("composite")).as("two for the five, and one for the others").hasSize(3);
    assertThat(s.sent("queryAll")).isEmpty();
  }
}
