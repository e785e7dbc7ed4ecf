/* The commands, in the order of --help. */
#include "cli/command.h"

extern const tv_command tv_verify_command, tv_diff_command, tv_list_command, tv_explain_command;
extern const tv_command tv_fuzz_command;
extern const tv_command tv_infer_command, tv_sim_command, tv_eval_command, tv_show_command;

const tv_command *const tv_commands[] = {
    &tv_verify_command, &tv_sim_command,  &tv_show_command, &tv_eval_command,    &tv_infer_command,
    &tv_diff_command,   &tv_fuzz_command, &tv_list_command, &tv_explain_command, NULL,
};
