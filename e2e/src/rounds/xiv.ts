// Small is the simulated game as it starts. Large has 600 objects, 1,000 items, 1,000 chat lines and 50,000 rows.
import { setTimeout as sleep } from "node:timers/promises";
import { ALL_ON, Game } from "../game.ts";
import { eventually, User } from "../user.ts";
import type { Setting, Use } from "./round.ts";

const PLAIN_READS = `get_session_status get_game_status get_player_context get_condition_context get_duty_context
  get_party_context get_target_context get_fate_context get_nearby_interactables get_inventory_summary
  get_inventory_items get_inventory_equipment get_inventory_currencies get_available_quests
  get_current_quest_objective get_addon_list get_chat_log get_navigation_status events_query game_data_list_sheets
  plugin_list`.split(/\s+/);
const [ADDON, OTHER] = [{ addon: "SelectString" }, { "plugin-name": "Other" }];

export async function xiv(isLarge: boolean): Promise<Setting> {
  const user = new User();
  user.setPolicy(ALL_ON);
  const game = new Game(user);
  await game.load("Gamewarden", "vnavmesh", "Other");
  const dutyActions = [{ id: 77, name: "Throw" }];
  await game.set({ dutyActions, packages: [{ name: "Fresh", version: "2.0", repository: "official", sourceUrl: "" }] });
  if (isLarge) await crowd(game);
  const state = await game.tell("get", "state");
  async function round(use: Use, n: number) {
    // A call that follows another at once would always meet the same part of a frame.
    let calls = n;
    const spaced: Use = (tool, args) => sleep((calls++ * 7) % 17).then(() => use(tool, args));
    await game.set({ state });
    await read(spaced, isLarge);
    await act(spaced, n);
    await eventually(async () => (await game.tell("get", "state/territory/id")) !== 129);
  }
  return { user, toolsets: "xiv", round, close: () => game.quit().then(() => user.leave()) };
}

async function crowd(game: Game) {
  const many = <T>(count: number, make: (n: number) => T) => Array.from({ length: count }, (_, n) => make(n));
  const objects = await game.tell<object[]>("get", "objects");
  const item = await game.tell<object>("get", "inventory/0/items/0");
  const guard = (n: number) => ({
    ...objects[3],
    gameObjectId: `0x2${n}0000`,
    name: `Guard ${n}`,
    x: n % 40,
    z: n / 40,
  });
  await game.set({
    objects: [...objects, ...many(600 - objects.length, guard)],
    "inventory/0/items": many(1000, (slot) => ({ ...item, slot })),
  });
  const line = { type: 10, channelName: "Say", senderName: "Guard", sourceKind: "OtherPlayer", targetKind: "None" };
  await game.tell(
    "chat",
    many(1000, (n) => ({ ...line, message: `All is well at bell ${n}.` })),
  );
}

async function read(use: Use, isLarge: boolean) {
  const sheet = isLarge ? "Big" : "Item";
  for (const tool of PLAIN_READS) await use(tool);
  await use("get_quest_status", { query: "clerk" });
  await use("get_addon_tree", ADDON);
  await use("get_addon_strings", ADDON);
  await use("events_wait", { "after-cursor": 0, "timeout-milliseconds": 1 });
  await use("game_data_describe_sheet", { sheet });
  await use("game_data_get_row", { sheet, "row-id": isLarge ? 40_000 : 4551 });
  await use("game_data_search", { sheet, query: isLarge ? "777" : "potion" });
  await use("plugin_describe", OTHER);
  await use("game_action_resolve", { "action-name": "Sprint" });
  await use("wait_until_arrived", { zone: "Limsa Lominsa Lower Decks", x: 11, y: 11, radius: 50 });
}

async function act(use: Use, n: number) {
  await use("target_object", { "game-object-id": "Harbour Clerk" });
  await use("interact_with_target");
  await use("game_action_execute", { "action-name": "Sprint" });
  await use("use_duty_action", { slot: 1 });
  await use("send_addon_input", { ...ADDON, "input-type": "gamepad", "input-id": 3 });
  await use("send_addon_event", { ...ADDON, "event-type": "buttonClick", "node-id": 2 });
  await use("send_addon_callback_values", { ...ADDON, values: [-1, 8] });
  await use("select_addon_menu_item", { ...ADDON, label: "Nothing" });
  await use("set_map_flag", { zone: "Western Thanalan", x: 23, y: 21 });
  await use("clear_map_flag");
  await use("capture_game_screenshot");
  await use("events_configure", { capacity: 1000 });
  await use("slash_command", { command: "/xlhelp" });
  await use("invoke_plugin_ipc", { ...OTHER, method: "Add", "arguments-json": "[1, 2.5, {}]" });
  const twice = { callgate: "Other.Twice", "result-kind": "ulong", "argument-kinds": "ulong" };
  await use("unsafe_invoke_plugin_ipc", { ...twice, "arguments-json": "[4]" });
  await use("plugin_data_subscribe", { ...OTHER, channel: "news" });
  for (const tool of ["plugin_data_poll", "plugin_data_unsubscribe"]) await use(tool, { channel: "Other.news" });
  await use("reload_plugin", OTHER);
  await use("plugin_lifecycle", { ...OTHER, action: "reload" });
  await use("plugin_package", { "plugin-name": "Fresh", action: n % 2 ? "uninstall" : "install" });
  await use("navigate_to", { destination: "npc", name: "Harbour Clerk" });
  await use("move_to_entity", { "game-object-id": "Summoning Bell" });
  // vnavmesh takes no walk while it looks for a path.
  await sleep(250);
  await use("move_to_nearby_interactable", { "name-contains": "market", "max-distance": 40 });
  await sleep(250);
  await use("stop_navigation");
  await use("teleport_to_aetheryte", { query: "Horizon" });
}
