/**
 * The MCP tools that setup allows without a prompt. `runi_send` is not one: it carries the model's
 * own text off the machine, so the client's usual permission flow decides. So it does for the two
 * that change files and run commands.
 */
export const ALLOWED_TOOLS = [
  'runi_team_status',
  'runi_check',
  'runi_why',
  'runi_claim',
  'runi_release',
];
