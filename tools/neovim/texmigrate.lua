-- For Neovim 0.8 or later. Copy this file to ~/.config/nvim/plugin/.
vim.api.nvim_create_autocmd("FileType", {
  pattern = { "cuda", "cpp", "c" },
  callback = function()
    vim.lsp.start({ name = "texmigrate", cmd = { "texmigrate", "lsp" }, root_dir = vim.fn.getcwd() })
  end,
})
