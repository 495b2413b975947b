package io.sfmirror.contract;

import static io.sfmirror.support.Count.inserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.OrgObject.Quirk;
import io.sfmirror.simulator.RecordIds;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Fill;
import io.sfmirror.support.Recorded;
import io.sfmirror.support.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OddObjectsTest extends ContractTest {
  private OrgObject bare(String name, String... stamps) {
    String[] fields =
        Stream.concat(
                Stream.of("Id:id", "Name:string:20"),
                Stream.of(stamps).map(stamp -> stamp + ":datetime"))
            .toArray(String[]::new);
    return s.org.define(Describes.bare(name, "a01", fields).put("replicateable", false));
  }

  @Test
  void aWholeOrgReplicatesOrIsSkippedWithReasons() {
    OrgObject tasks =
        s.org.define(Describes.object("Task", "00T", "Name:string:20", "IsArchived:boolean"));
    tasks.insert(Map.of("IsArchived", "true"));
    OrgObject unstamped = bare("TabDefinition");
    OrgObject jobs = bare("AsyncApexJob", "CreatedDate");
    OrgObject metadata = bare("Setting__mdt", "SystemModstamp").with(Quirk.NO_QUERY_MORE);
    List<OrgObject> readable =
        List.of(
            tasks,
            unstamped,
            jobs,
            metadata,
            bare("AccountHistory", "CreatedDate"),
            bare("AccountShare", "LastModifiedDate"),
            bare("LoginHistory", "LoginTime"),
            bare("CaseStatus", "SystemModstamp").with(Quirk.NO_BULK),
            bare("LoginEvent", "CreatedDate").with(Quirk.NO_STAMP_FILTER));
    readable.forEach(object -> s.insert(object, 2));
    s.insert(metadata, 2100);
    s.insert(bare("Vote").with(Quirk.NEEDS_FILTER), 1);
    s.insert(bare("EntityDefinition").with(Quirk.EMPTY_IDS), 2);
    s.org.define(Describes.bare("NoKey", "a02", "Name:string:9"));
    s.org.define(Describes.object("AccountChangeEvent", "a03").put("queryable", false));
    s.top.put("objects", "['*']");
    s.defaults.put("api", "bulk");
    s.init();
    s.load();
    readable.forEach(s::assertMirrored);

    readable.forEach(object -> s.insert(object, 1));
    for (OrgObject wholly : List.of(unstamped, jobs)) {
      wholly.changeSilently(wholly.rows().get(0).get("Id"), Map.of("Name", "No stamp moved"));
      wholly.hardDelete(wholly.rows().get(1).get("Id"));
    }
    Result result = s.sync();
    readable.forEach(s::assertMirrored);
    assertThat(result.object("AccountHistory").path("extracted").asLong()).isEqualTo(1);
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
              s.run("init").fails(2, name + " cannot be replicated", reason);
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
    s.sync().changes(inserted(1));
    s.assertMirrored(links);
  }

  @Test
  void theReducedDescribesReplicate() {
    Random random = new Random(2);
    List<OrgObject> readable = new ArrayList<>();
    for (String file : Recorded.list("describe/reduced")) {
      OrgObject object = s.org.define(Recorded.json(file));
      object.insert(Fill.longest(object, random, false));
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
