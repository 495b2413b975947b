package io.sfmirror.contract;

import static io.sfmirror.support.Count.inserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.OrgObject.Quirk;
import io.sfmirror.simulator.RecordIds;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Fill;
import io.sfmirror.support.Fill.Text;
import io.sfmirror.support.Recorded;
import io.sfmirror.support.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OddObjectsTest extends ContractTest {
  private OrgObject bare(String name, String... stamps) {
    String[] fields =
        Stream.concat(
                Stream.of("Id:id", "Name:string:20"),
                Stream.of(stamps).map(stamp -> stamp + ":datetime"))
            .toArray(String[]::new);
    return s.org.define(Describes.bare(name, "a01", fields).put("replicateable", false));
  }

  @BeforeEach
  void leaveNoSecondChance() {
    // A reconcile would cover for an object whose changes are followed wrongly.
    s.defaults.putAll(Map.of("api", "bulk", "reconcile", "off"));
  }

  /** Loads two rows, and then syncs a third. */
  private Result syncOneMore(OrgObject object) {
    s.top.put("objects", object.name());
    s.insert(object, 2);
    s.load();
    s.insert(object, 1);
    Result result = s.sync().changes(inserted(1));
    s.assertMirrored(object);
    return result;
  }

  @ParameterizedTest
  @CsvSource({
    "AccountHistory, CreatedDate",
    "AccountShare, LastModifiedDate",
    "LoginHistory, LoginTime"
  })
  void anObjectIsFollowedByTheStampThatItHas(String name, String stamp) {
    OrgObject object = bare(name, stamp);
    assertThat(syncOneMore(object).reads(1).warnings()).isEqualTo("[]");
    assertThat(s.queries(object, "bulk.create", "queryAll"))
        .singleElement(STRING)
        .endsWith("WHERE " + stamp + " >= 2026-03-04T09:50:00Z");
  }

  @Test
  void anObjectThatRefusesAFilterOnItsStampIsReadWhole() {
    OrgObject events = bare("LoginEvent", "CreatedDate").with(Quirk.NO_STAMP_FILTER);
    assertThat(syncOneMore(events).reads(3).warnings()).contains("Read whole");
  }

  @Test
  void anObjectThatBulkRefusesIsReadOverSoap() {
    OrgObject statuses = bare("CaseStatus", "SystemModstamp").with(Quirk.NO_BULK);
    syncOneMore(statuses).reads(1);
    assertThat(s.queries(statuses, "bulk.create")).hasSize(1);
    assertThat(s.queries(statuses, "queryAll")).hasSize(1);
  }

  @Test
  void anObjectWithoutQueryMoreIsPagedById() {
    OrgObject metadata = bare("Setting__mdt", "SystemModstamp").with(Quirk.NO_QUERY_MORE);
    s.insert(metadata, 2100);
    s.top.put("objects", "Setting__mdt");
    // Bulk has no such limit.
    s.defaults.put("api", "soap");
    s.load().reads(2100);
    assertThat(s.queries(metadata, "queryAll"))
        .anyMatch(soql -> soql.matches(".* Id > .* LIMIT .*"));
    assertThat(s.sent("bulk.create")).isEmpty();
    s.assertMirrored(metadata);
  }

  @Test
  void aWholeOrgReplicatesOrIsSkippedWithReasons() {
    OrgObject tasks =
        s.org.define(Describes.object("Task", "00T", "Name:string:20", "IsArchived:boolean"));
    tasks.insert(Map.of("IsArchived", "true"));
    OrgObject unstamped = bare("TabDefinition");
    OrgObject jobs = bare("AsyncApexJob", "CreatedDate");
    List<OrgObject> readable = List.of(tasks, unstamped, jobs);
    readable.forEach(object -> s.insert(object, 2));
    s.insert(bare("Vote").with(Quirk.NEEDS_FILTER), 1);
    s.insert(bare("EntityDefinition").with(Quirk.EMPTY_IDS), 2);
    s.org.define(Describes.bare("NoKey", "a02", "Name:string:9"));
    s.org.define(Describes.object("AccountChangeEvent", "a03").put("queryable", false));
    s.top.put("objects", "['*']");
    s.init();
    s.load();
    readable.forEach(s::assertMirrored);
    assertThat(s.queries(tasks, "queryAll")).as("Bulk itself brought the archived row").isEmpty();

    readable.forEach(object -> s.insert(object, 1));
    for (OrgObject wholly : List.of(unstamped, jobs)) {
      wholly.changeSilently(wholly.rows().get(0).get("Id"), Map.of("Name", "No stamp moved"));
      wholly.hardDelete(wholly.rows().get(1).get("Id"));
    }
    Result result = s.sync();
    readable.forEach(s::assertMirrored);
    s.assertReadOnlyChanges(tasks);
    assertThat(result.json().findValues("warnings"))
        .as("none fell back")
        .isNotEmpty()
        .allMatch(JsonNode::isEmpty);
    Map.of(
            "Vote",
            "reified column",
            "EntityDefinition",
            "no usable Id",
            "NoKey",
            "no Id field",
            "AccountChangeEvent",
            "does not allow queries")
        .forEach(
            (name, reason) -> {
              assertThat(result.object(name).path("status").asText()).isEqualTo("skipped");
              assertThat(result.object(name).path("error").asText()).contains(reason);
              assertThat(s.db.names()).doesNotContain("sf_" + name.toLowerCase(Locale.ROOT));
              s.top.put("objects", name);
              s.run("init").fails(Exit.USAGE, name + " cannot be replicated", reason);
            });
  }

  @Test
  void anObjectThatNeedsAFilterReplicatesWithOne() {
    OrgObject links =
        s.org
            .define(Describes.object("ContentDocumentLink", "06A", "LinkedEntityId:reference"))
            .with(Quirk.NEEDS_FILTER);
    String entity = RecordIds.make("001", 1);
    links.insert(Map.of("LinkedEntityId", entity));
    s.top.put(
        "objects", "[{name: ContentDocumentLink, where: \"LinkedEntityId = '" + entity + "'\"}]");
    s.load();
    links.insert(Map.of("LinkedEntityId", entity));
    // Rows that leave a filter are found by a query without it, which this object refuses.
    assertThat(s.sync().reads(2).changes(inserted(1)).warnings()).contains("Read whole");
    s.assertMirrored(links);

    // Where deletes are ignored there is no such query, and only the changes are read.
    s.defaults.put("deletes", "ignore");
    s.load();
    links.insert(Map.of("LinkedEntityId", entity));
    assertThat(s.sync().reads(1).changes(inserted(1)).warnings()).isEqualTo("[]");
    s.assertMirrored(links);
  }

  @Test
  void theReducedDescribesReplicate() {
    Random random = new Random(2);
    List<OrgObject> readable = new ArrayList<>();
    for (String file : Recorded.list("describe/reduced")) {
      OrgObject object = s.org.define(Recorded.json(file));
      object.insert(Fill.longest(object, random, Text.ASCII));
      if (Recorded.json(file).path("queryable").asBoolean()) {
        readable.add(object);
      }
    }
    s.top.put("objects", "'*'");
    assertThat(s.load().object("AsyncOperationStatus").path("status").asText())
        .isEqualTo("skipped");
    assertThat(readable).hasSizeGreaterThan(20).allSatisfy(s::assertMirrored);
  }
}
