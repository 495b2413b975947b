package io.sfmirror.salesforce;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.first;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.OrgObject.Quirk;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries that end with fewer rows than Salesforce counts, however often they are asked. */
class ShortReadTest extends ScenarioTest {
  private static final String SHORT = "short-read";

  private OrgObject accounts;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts();
    ids = s.insert(accounts, 20);
    s.org.limitPages(8);
  }

  @Test
  void pagingByIdBringsWhatTheCursorLeavesOut() {
    s.on(
        every("queryMore"),
        (request, normal) ->
            normal.get().edited(xml -> xml.replaceFirst("<records.*?</records>", "")));
    assertThat(s.load().warnings()).isEqualTo("[]");
    assertThat(s.queries(accounts, "queryAll"))
        .anyMatch(soql -> soql.matches(".* Id > .* LIMIT .*"));
    s.assertMirrored(accounts);
  }

  @ParameterizedTest
  @CsvSource({
    "soap, 10000, ",
    "soap, 5, ",
    "bulk, 10000, ",
    "auto, 5, ",
    "soap, 10000, NO_QUERY_MORE",
    "soap, 10000, NO_COUNT"
  })
  void whatThereIsIsLoadedAndTheRestComesLater(String api, String largeExtract, Quirk quirk) {
    s.defaults.putAll(Map.of("api", api, "largeExtract", largeExtract));
    Stream.ofNullable(quirk).forEach(accounts::with);
    accounts.setDeliverable(ids.get(3), false);

    s.passHours(1);
    s.syncFinding(SHORT, "--create-missing");
    s.assertMirrored(accounts, row -> !row.get("Id").equals(ids.get(3)));

    accounts.setDeliverable(ids.get(3), true);
    s.passHours(1);
    s.sync().changes(inserted(1));
    s.assertMirrored(accounts);
  }

  @ParameterizedTest
  @ValueSource(strings = {"--full", "--reconcile"})
  void aRowThatIsWithheldIsNotDeleted(String option) {
    s.load();
    accounts.setDeliverable(ids.get(3), false);

    s.syncFinding(SHORT, option).changesNothing();
    s.json("verify").exits(Exit.DIFFERENT).findsNothing().hasProblem(SHORT);
    s.assertMirrored(accounts);
  }

  @Test
  void norIsOneThatIsWithheldWhenItIsAskedForById() {
    s.defaults.put("upkeepRows", "10");
    s.load();
    // One is listed in the delete log, and the other is absent from the reconcile.
    accounts.delete(ids.get(0));
    accounts.changeSilently(
        ids.get(0),
        Map.of("IsDeleted", "false", "SystemModstamp", OrgObject.stamp(Scenario.START)));
    accounts.setDeliverable(ids.get(0), false);
    s.syncFinding(SHORT).changesNothing();

    accounts.setDeliverable(ids.get(0), true);
    accounts.setVisible(ids.get(1), false);
    s.before(
        request ->
            request.soql().contains("Name") && request.soql().contains(ids.get(1).substring(0, 15)),
        () -> {
          accounts.setVisible(ids.get(1), true);
          accounts.setDeliverable(ids.get(1), false);
        });
    s.syncFinding(SHORT, "--reconcile");
    assertThat(s.db.ids("sf_account")).hasSize(20);
  }

  @Test
  void norIsItTakenToHaveLeftTheFilter() {
    s.account("where: Name != 'Out'");
    s.load();
    accounts.update(ids.get(0), Map.of("Name", "Edited"));
    s.on(
        request -> request.operation().equals("queryAll") && request.soql().contains(", Name"),
        (request, normal) ->
            normal.get().edited(xml -> xml.replaceFirst("<records.*?</records>", "")));

    s.syncFinding(SHORT).changesNothing();
  }

  @Test
  void theWindowStaysOpenForItWhileLoggedDeletesGoOn() {
    s.defaults.put("reconcile", "off");
    s.load();
    accounts.update(ids.get(0), Map.of("Name", "Edited"));
    accounts.setDeliverable(ids.get(0), false);
    accounts.hardDelete(ids.get(1));
    s.passHours(1);
    s.syncFinding(SHORT).changes(deleted(1));

    accounts.setDeliverable(ids.get(0), true);
    s.passHours(1);
    s.sync().changes(updated(1));
    s.sync().reads(0);
  }

  @Test
  void aRowThatIsInsertedMeanwhileDoesNotMakeUpForIt() {
    s.load();
    accounts.setDeliverable(ids.get(3), false);
    s.before(
        first("queryAll"),
        () -> {
          s.passMinutes(1);
          s.insert(accounts, 1);
        });
    s.syncFinding(SHORT, "--full").changes(inserted(1));
  }

  @ParameterizedTest
  @CsvSource({"auto, --full", "bulk, --full", "auto, --reconcile", "soap, --reconcile"})
  void itIsShortAlsoIfOnlyCountHasTheRow(String api, String option) {
    s.defaults.putAll(Map.of("api", api, "upkeepRows", "8"));
    s.load();
    String withheld = accounts.rows().get(0).get("Id");
    s.on(
        request -> !request.soql().isEmpty(),
        (request, normal) -> {
          accounts.setVisible(withheld, request.soql().contains("COUNT()"));
          return normal.get();
        });

    s.syncFinding(SHORT, option).changesNothing();
    s.defaults.put("largeExtract", "5");
    s.init("--drop");
    s.syncFinding(SHORT).changes(inserted(19));
  }

  @Test
  void inATableThatIsMeantToLackRowsOnlyAReadOfAllEndsWhatVerifyHasFound() {
    s.defaults.put("watermark", "stored");
    s.load();
    accounts.update(ids.get(0), Map.of("Name", "Edited"));
    s.load();
    accounts.update(ids.get(0), Map.of("Name", "Edited again"));
    ids.subList(0, 2).forEach(id -> accounts.setDeliverable(id, false));
    s.passHours(1);
    s.json("sync").hasProblem(SHORT, "1 row", "--since");
    s.json("verify").hasProblem(SHORT, "2 rows", "--full");

    ids.forEach(id -> accounts.setDeliverable(id, true));
    s.syncFinding(SHORT).changes(updated(1));
    s.sync("--full");
  }
}
