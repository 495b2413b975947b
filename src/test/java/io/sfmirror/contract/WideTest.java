package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.different;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Count;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Fill;
import io.sfmirror.support.Fill.Text;
import io.sfmirror.support.People;
import io.sfmirror.support.TestDatabase.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WideTest extends ContractTest {
  private static final List<String> TYPES =
      List.of(
          "reference",
          "string:255",
          "string:23",
          "currency",
          "datetime",
          "textarea:2000",
          "int",
          "reference");

  private final Random random = new Random(3);

  private static String field(int i) {
    return "Field" + i + "__c:" + TYPES.get(i % TYPES.size());
  }

  private boolean spills() {
    return database.is(Kind.POSTGRESQL) || database.is(Kind.MYSQL) || database.is(Kind.SQLSERVER);
  }

  @Test
  void nineHundredFilledFieldsReplicate() {
    OrgObject accounts =
        s.accounts(IntStream.range(0, 894).mapToObj(WideTest::field).toArray(String[]::new));
    List<String> ids =
        IntStream.range(0, 4)
            .mapToObj(
                i ->
                    accounts.insert(
                        Fill.longest(accounts, random, i % 2 == 0 ? Text.EMOJI : Text.ASCII)))
            .toList();
    s.defaults.put("largeExtract", "4");
    s.load().changes(inserted(4));
    s.assertMirrored(accounts);
    assertThat(s.db.names().contains("sf_account__part2")).isEqualTo(spills());

    String syncedAt = s.db.value("sf_account", "_synced_at", ids.get(0));
    accounts.changeSilently(ids.get(0), Map.of("Field889__c", "Only the last part changes"));
    accounts.update(ids.get(1), Map.of("Field886__c", "47.5"));
    accounts.hardDelete(ids.get(2));
    accounts.insert(Fill.longest(accounts, random, Text.ASCII));
    s.tamper(
        (request, normal) ->
            request.operation().equals("queryAll")
                ? normal.get().edited(xml -> xml.replaceAll("(?s)<records.*</records>", "$0$0"))
                : normal.get());
    s.defaults.put("api", "soap");
    s.sync("--full").changes(inserted(1), updated(2), deleted(1));
    s.assertMirrored(accounts);
    assertThat(s.db.value("sf_account", "_synced_at", ids.get(0))).isGreaterThan(syncedAt);
    s.json("verify", "--deep").exits(Exit.OK);
    s.load();
    accounts.changeSilently(
        ids.get(0), Map.of("Field1__c", "First part", "Field889__c", "Last part"));
    assertThat(s.json("verify", "--deep").finds(different(1)).first().path("fields").toString())
        .isEqualTo("[\"Field1__c\",\"Field889__c\"]");

    s.init("--drop");
    assertThat(s.db.count("{sf_account}")).isZero();
  }

  @Test
  void anObjectThatGrowsTooWideKeepsItsViewsAndGrants() {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 2);
    s.defaults.put("deletes", "flag");
    s.load();
    s.db.execute("CREATE VIEW {names} AS SELECT [id], [name] FROM {sf_account}");
    if (database.is(Kind.POSTGRESQL)) {
      s.db.execute("GRANT SELECT ON {sf_account} TO PUBLIC");
    }
    IntStream.range(0, 450).forEach(i -> accounts.putField(Describes.field(field(i))));
    ids.forEach(id -> accounts.changeSilently(id, Fill.longest(accounts, random, Text.ASCII)));
    s.sync("--refresh-formulas").changes(updated(2));
    accounts.putField(Describes.field("Last__c:string:9"));
    accounts.update(ids.get(0), Map.of("Last__c", "added"));
    accounts.hardDelete(ids.get(1));
    s.sync().changes(updated(1), deleted(1));
    s.assertMirrored(accounts);
    assertThat(s.db.names().contains("sf_account__part2")).isEqualTo(spills());
    if (spills()) {
      s.load();
      s.db.execute("DELETE FROM {sf_account__part2}");
      s.passDays(1);
      s.sync().changes(updated(1));
      s.assertMirrored(accounts);
    }
    assertThat(s.db.value("names", "name", ids.get(0)))
        .isEqualTo(s.db.value("sf_account", "name", ids.get(0)));
    if (database.is(Kind.POSTGRESQL)) {
      assertThat(s.db.value("SELECT has_table_privilege('public', '{sf_account}', 'SELECT')"))
          .isEqualTo("t");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"soap", "bulk"})
  void aQueryThatIsTooComplicatedIsSplitAndJoined(String api) {
    OrgObject accounts =
        s.accounts(IntStream.range(0, 30).mapToObj(WideTest::field).toArray(String[]::new));
    IntStream.range(0, 5).forEach(i -> accounts.insert(Fill.longest(accounts, random, Text.ASCII)));
    s.refuse(
        request -> request.soql().split("__c").length > 9,
        "QUERY_TOO_COMPLICATED",
        "Query is either selecting too many fields or the filter conditions are too complicated.");
    s.org.limitPages(2);
    s.defaults.put("api", api);
    // Only SOAP reads in groups, so a Bulk job that is refused hands over to it.
    assertThat(s.load().reads(5).warnings().contains("Read over SOAP"))
        .isEqualTo(api.equals("bulk"));
    assertThat(s.queries(accounts, "queryAll"))
        .anyMatch(soql -> soql.contains("Field29__c") && !soql.contains("Field0__c"));
    s.assertMirrored(accounts);
  }

  @Test
  void privacyRulesAndErasuresReachEveryPart() {
    OrgObject wide =
        s.accounts(
            IntStream.range(0, 40).mapToObj(i -> "F" + i + "__c:email:80").toArray(String[]::new));
    List<String> ids =
        Stream.of(0, 1)
            .map(
                i ->
                    wide.insert(
                        Map.of(
                            "F0__c",
                            People.email(i),
                            "F38__c",
                            People.email(i),
                            "F39__c",
                            People.email(i))))
            .toList();
    s.overrideDialect("row.columns=25");
    s.load();
    assertThat(s.db.names()).contains("sf_account__part2");

    s.top.put(
        "privacy",
        "{exclude: [Account.F38__c], hash: [Account.F0__c, Account.F39__c], hashKey: some-key}");
    s.sync();
    s.json("erase", "Account", ids.get(0)).exits(Exit.OK);

    assertThat(s.db.everything())
        .doesNotContain("private.example", People.hash("some-key", People.email(0)));
    assertThat(s.db.value("sf_account", "f39__c", ids.get(1)))
        .isEqualTo(People.hash("some-key", People.email(1)));
    s.json("verify", "--deep").exits(Exit.OK);
  }

  /** The real limits, as a row of dates has no room for as many hashes. */
  @Test
  void narrowColumnsThatBecomeHashesMoveToAPartWithRoom() {
    assumeTrue(spills(), "the others have no such limit");
    // Short texts take nearly all of the row's room, so that few columns have to be hashed.
    int texts = database.is(Kind.MYSQL) ? 170 : 265;
    Map<String, String> row = new HashMap<>();
    IntStream.range(0, texts).forEach(i -> row.put("Text" + i + "__c", "x".repeat(22)));
    IntStream.range(0, 40).forEach(i -> row.put("Day" + i + "__c", "1961-07-01"));
    OrgObject deals =
        s.org.define(
            Describes.object(
                "Deal__c",
                "a01",
                row.keySet().stream()
                    .map(name -> name + (name.startsWith("Day") ? ":date" : ":string:40"))
                    .toArray(String[]::new)));
    String gone = deals.insert(row);
    deals.insert(row);
    s.top.put("objects", "[{name: Deal__c, deletes: flag, history: true}]");
    s.load();
    deals.hardDelete(gone);
    s.passHours(1);
    s.sync();
    assertThat(s.db.names()).doesNotContain("sf_deal__c__part2");

    s.top.put("privacy", "{hash: ['type:date'], hashKey: '" + People.KEY + "'}");
    s.sync();

    assertThat(s.db.names()).contains("sf_deal__c__part2");
    for (String table : List.of("sf_deal__c", "sf_deal__c_versions")) {
      assertThat(
              s.db.rows(
                  "SELECT "
                      + IntStream.range(0, 40)
                          .mapToObj(i -> "[day" + i + "__c]")
                          .collect(joining(", "))
                      + " FROM {"
                      + table
                      + "}"))
          .hasSize(2)
          .allSatisfy(days -> assertThat(days).containsOnly(People.hash(People.KEY, "1961-07-01")));
    }
    deals.insert(row);
    s.sync().changes(Count.inserted(1));
    s.passHours(1);
    s.json("verify", "--deep").exits(Exit.OK);
  }
}
