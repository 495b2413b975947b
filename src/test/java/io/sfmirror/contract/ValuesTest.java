package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.DependsOnSql;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Fill;
import io.sfmirror.support.Fill.Text;
import io.sfmirror.support.OnTrino;
import io.sfmirror.support.Recorded;
import io.sfmirror.support.TestDatabase.Kind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Values arrive exactly. The JVM runs in an odd zone, locale and charset, and so do the servers.
 */
@OnTrino(byParquet = true)
@DependsOnSql
class ValuesTest extends ContractTest {
  private static final Map<String, List<String>> AWKWARD =
      Map.of(
          "Text__c:textarea:32000",
          List.of(
              "NA",
              "null",
              "NULL",
              "\\N",
              "\\.",
              "01234",
              "#N/A",
              "a\r\nb\rc\nd\te",
              "😀 é ß İı 漢",
              " padded ",
              "\"q\", 'q' \\ \\\\ `b` {fn x} ? $1 <&>]]>"),
          "Number__c:double",
          List.of(
              "9.0E7",
              "1.23456",
              "999999999999999999",
              "-0.0",
              "0.1",
              "1.6147805824397E13",
              "-1.5E-7",
              "100.00",
              "123456789012345678.1234567890123456"),
          "Count__c:int",
          List.of("0", "-2147483648", "47"),
          "Big__c:long",
          List.of("9223372036854775807", "-999999999999999999"),
          "Day__c:date",
          List.of(
              "1700-01-01", "4000-12-31", "1699-12-31", "1582-10-10", "0001-01-01", "2024-02-29"),
          "When__c:datetime",
          List.of(
              "1700-01-01T00:00:00.000Z",
              "4000-12-31T00:00:00.000Z",
              "2026-03-08T02:30:00.000Z",
              "2026-11-01T01:30:00.000Z",
              "1969-12-31T23:59:59.999Z"),
          "Clock__c:time",
          List.of("00:00:00.000Z", "23:59:59.999Z", "10:00:00.007Z"),
          "Flag__c:boolean",
          List.of("true", "false"),
          "Any__c:anyType",
          List.of("0.12345678901234567890123", "true", "text", "47.0"));

  @ParameterizedTest
  @CsvSource({"soap, 10000", "bulk, 10000", "bulk, 1"})
  void awkwardValuesSurvive(String api, String largeExtract) {
    skipDirectLoadOnTrino(largeExtract);
    if (api.equals("soap")) {
      // On Trino, these rows travel as JSON.
      s.target.remove("staging");
    }
    OrgObject accounts = s.accounts(AWKWARD.keySet().toArray(String[]::new));
    AWKWARD.forEach(
        (field, values) ->
            values.forEach(value -> accounts.insert(Map.of(field.split(":")[0], value))));
    s.defaults.putAll(Map.of("api", api, "largeExtract", largeExtract));
    assertThat(s.load().warnings()).isEqualTo("[]");
    s.assertMirrored(accounts);

    s.defaults.put("api", api.equals("soap") ? "bulk" : "soap");
    assertThat(s.sync("--full").changesNothing().warnings()).isEqualTo("[]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"soap", "bulk"})
  void everyTextTypeSurvives(String api) {
    String[] fields =
        Stream.of(
                "picklist",
                "multipicklist",
                "combobox",
                "phone",
                "url",
                "email",
                "encryptedstring",
                "datacategorygroupreference",
                "json",
                "complexvalue",
                "floatarray",
                "textarray",
                "reference")
            // One such field would send the whole object over SOAP.
            .filter(type -> api.equals("soap") || !type.matches("json|complexvalue"))
            .map(type -> "A" + type + "__c:" + type + ":40")
            .toArray(String[]::new);
    OrgObject accounts = s.accounts(fields);
    accounts.insert(
        Stream.of(fields)
            .collect(
                Collectors.toMap(
                    field -> field.split(":")[0], field -> "+01;é " + field.split(":")[1])));
    s.defaults.put("api", api);
    s.load();
    assertThat(s.queries(accounts, api.equals("bulk") ? "queryAll" : "bulk.create"))
        .as("the other API did not stand in")
        .isEmpty();
    s.assertMirrored(accounts);
  }

  @Test
  void caseAccentsAndTrailingSpacesAreChanges() {
    OrgObject accounts = s.accounts();
    String id = accounts.insert(Map.of("Name", "Acme"));
    s.sync("--create-missing");
    for (String name : List.of("ACME", "ACMÉ", "ACMÉ ", "")) {
      accounts.update(id, Map.of("Name", name));
      s.sync().changes(updated(1));
      s.assertMirrored(accounts);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"10000", "1"})
  void valuesBeyondTheirDescriptionWidenTheColumn(String largeExtract) {
    skipDirectLoadOnTrino(largeExtract);
    OrgObject accounts = s.accounts("Short__c:string:10", "Count__c:int", "Link__c:reference");
    accounts.putField(Describes.field("Required__c:string:5").put("nillable", false));
    s.insert(accounts, 3);
    accounts.insert(Map.of("Short__c", "😀".repeat(3900)));
    accounts.insert(Map.of("Count__c", "47.5", "Link__c", "é"));
    s.insert(accounts, 3);
    s.org.limitPages(2);
    s.defaults.put("largeExtract", largeExtract);
    s.load().changes(inserted(8));
    s.assertMirrored(accounts);
    accounts.insert(Map.of("Name", "x".repeat(70_000), "Link__c", "longer than any Id can be"));
    s.sync().changes(inserted(1));
    s.assertMirrored(accounts);
  }

  @Test
  void numbersBeyondTheDatabaseKeepTheirExactText() {
    OrgObject accounts = s.accounts("Amount__c:double");
    Map<String, String> ids = new HashMap<>();
    Stream.of("1.2E28", "1.2E-20", "0.0033333333333333335", "1.5E2000", "NaN")
        .forEach(value -> ids.put(value, accounts.insert(Map.of("Amount__c", value))));
    assertThat(s.load().warnings()).contains("Amount__c", "_exact");
    Map<String, String> nearest = new HashMap<>(Map.of("1.5E2000", "", "NaN", ""));
    if (database.is(Kind.DUCKDB) || database.is(Kind.SQLSERVER) || isTrino()) {
      nearest.putAll(
          Map.of("1.2E28", "", "1.2E-20", "0", "0.0033333333333333335", "0.0033333333333333"));
    }
    ids.forEach(
        (value, id) -> {
          String stored = s.db.value("sf_account", "amount__c", id);
          String expected = nearest.getOrDefault(value, value);
          assertThat(stored == null ? "" : new BigDecimal(stored).stripTrailingZeros().toString())
              .isEqualTo(expected.isEmpty() ? "" : new BigDecimal(expected).toString());
          assertThat(s.db.value("sf_account", "_exact", id))
              .isEqualTo(nearest.containsKey(value) ? "{\"amount__c\":\"" + value + "\"}" : null);
        });
    assertThat(s.db.type("sf_account", "amount__c")).matches("numeric|decimal.*");

    accounts.update(ids.get("NaN"), Map.of("Amount__c", "1"));
    s.sync().changes(updated(1));
    assertThat(s.db.value("sf_account", "_exact", ids.get("NaN"))).isNull();
  }

  @Test
  void controlCharactersAreDroppedWhicheverApiReadsThem() {
    OrgObject accounts = s.accounts();
    String id = accounts.insert(Map.of("Name", "a\0b\u001Fc\uFFFEd"));
    s.defaults.put("api", "bulk");
    assertThat(s.load().warnings()).contains("Control characters", "Name");
    assertThat(s.db.value("sf_account", "name", id)).isEqualTo("abcd");
    s.defaults.put("api", "soap");
    s.sync("--full").changesNothing();
  }

  @ParameterizedTest
  @ValueSource(strings = {"10000", "1"})
  void anUnstorableRowIsSetAsideAndRetried(String largeExtract) {
    skipDirectLoadOnTrino(largeExtract);
    OrgObject accounts = s.accounts("Day__c:date");
    String good = accounts.insert(Map.of("Day__c", "2024-01-01"));
    String mended = accounts.insert(Map.of("Name", "Bad date", "Day__c", "2024-02-30"));
    String deleted = accounts.insert(Map.of("Day__c", "soon"));
    s.defaults.put("largeExtract", largeExtract);
    s.passHours(1);
    assertThat(
            s.json("sync", "--create-missing")
                .exits(Exit.PARTIAL)
                .changes(inserted(1))
                .number("rejected"))
        .isEqualTo(2);
    assertThat(s.db.value("sfmirror_rejects", "reason", mended)).contains("Day__c", "2024-02-30");
    assertThat(s.db.value("sfmirror_rejects", "raw_values", mended))
        .contains("\"Name\":\"Bad date\"", "\"Day__c\":\"2024-02-30\"");

    accounts.update(good, Map.of("Day__c", "never"));
    s.passHours(1);
    assertThat(s.json("sync", "--full").exits(Exit.PARTIAL).changesNothing().number("rejected"))
        .isEqualTo(3);
    assertThat(s.db.ids("sf_account")).as("the last good version stays").containsExactly(good);
    s.passHours(1);
    assertThat(s.json("sync").exits(Exit.PARTIAL).number("rejected")).isEqualTo(3);

    accounts.changeSilently(mended, Map.of("Day__c", "2024-02-29"));
    accounts.delete(deleted);
    accounts.delete(good);
    assertThat(s.sync().changes(inserted(1), deleted(1)).number("rejected")).isZero();
    assertThat(s.db.count("{sfmirror_rejects}")).isZero();
    s.assertMirrored(accounts);
  }

  @Test
  void everyRecordedDescribeIsFilledToTheBrim() {
    assumeFalse(isTrino(), "So many objects would take Trino ten minutes");
    Random random = new Random(1);
    List<OrgObject> objects = new ArrayList<>();
    for (String file : Recorded.list("describe")) {
      ObjectNode describe = (ObjectNode) Recorded.json(file);
      // Several files describe one object, and one was saved without its Id.
      OrgObject object =
          s.org.define(
              describe.put("name", file.replaceAll("describe/|\\.json", "").replace('-', '_')));
      if (object.fields().stream().noneMatch(field -> field.path("name").asText().equals("Id"))) {
        object.putField(Describes.field("Id:id"));
      }
      object.insert(Fill.longest(object, random, Text.EMOJI));
      object.insert(Fill.longest(object, random, Text.ASCII));
      objects.add(object);
    }
    assertThat(objects).hasSizeGreaterThan(30);
    s.top.put("objects", "'*'");
    s.init();
    s.sync();
    objects.forEach(s::assertMirrored);
    assertThat(s.db.names())
        .as("the 250-field Account is one plain table")
        .isNotEmpty()
        .noneMatch(name -> name.contains("__part"));
  }

  private void skipDirectLoadOnTrino(String largeExtract) {
    assumeFalse(isTrino() && largeExtract.equals("1"), "Trino takes no direct load");
  }
}
